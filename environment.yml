# The course through conda-forge, in place of the .venv that run.py makes. In this folder:
#   conda env create -f environment.yml && conda activate knotwork && knotwork lab
name: knotwork
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.16
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.10
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.5
  - scipy>=1.13
  - seaborn-base>=0.13
  - statsmodels>=0.14
  - threadpoolctl>=3.5
  - pip
  - pip:
      - --editable .[test]
