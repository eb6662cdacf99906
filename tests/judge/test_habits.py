"""What passes in a real kernel passes in the judge: each habit is run in both."""

import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell

from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from support import classroom, tiny_course

# Each list is a student's cells. The last is the answer cell, and they must make `middle` 170.
MEDIAN = "np.median(heights)"
HELPERS = "%%writefile helpers.py\nimport numpy as np\ndef typical(x): return np.median(x)"
FRAME = "import pandas as pd\ndf = pd.DataFrame({'h': heights, 'n': range(5)})"
FETCH = f"import asyncio\nasync def fetch():\n    await asyncio.sleep(0.01)\n    return {MEDIAN}"
POOL = "with {} as workers:\n    middle = sorted(workers.map(float, heights))[2]"
HABITS = {
    "%time": [f"%time middle = {MEDIAN}"],
    "%time as a value": [f"middle = %time {MEDIAN}"],
    "%time in a function": [
        "def f(x):\n    m = %time np.median(x)\n    return m",
        "middle = f(heights)",
    ],
    "%%time": [f"%%time\nmiddle = {MEDIAN}"],
    "%timeit": [f"%timeit -n 5 -r 2 {MEDIAN}\nmiddle = 170"],
    "%timeit -o": ["t = %timeit -o -n1 -r1 1\nmiddle = 170 + 0 * t.average * t.best"],
    "%%timeit": [f"%%timeit -n1 -r1\n{MEDIAN}", "middle = 170"],
    "%%prun": [f"%%prun -q\nmiddle = {MEDIAN}"],
    "%%capture": [f"%%capture\nmiddle = {MEDIAN}"],
    "captured text": [f"%%capture cap\nprint({MEDIAN})", "middle = float(cap.stdout)"],
    "captured display": ["%%capture cap\ndisplay(1)", "middle = 170 * len(cap.outputs)"],
    "%run": [HELPERS, "%run helpers.py\nmiddle = typical(heights)"],
    "%run -i": [f"%%writefile step.py\nmiddle = {MEDIAN}", "%run -i step.py"],
    "own module": [HELPERS, "from helpers import *\nmiddle = typical(heights)"],
    "%autoreload": ["%load_ext autoreload\n%autoreload 2", "middle = 170", "%autoreload 0"],
    "%matplotlib": [
        "%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\nmiddle = 170"
    ],
    "%env": ["%env ANSWER=170\nimport os\nmiddle = int(os.environ['ANSWER'])"],
    "%cd": ["%mkdir -p out\n%cd -q .\nhere = %pwd\nmiddle = 170 * bool(here)"],
    "%who": ["names = %who_ls\n%whos\nmiddle = 170 * ('heights' in names)"],
    "%precision and %xmode": ["%precision 3\n%xmode Plain\nmiddle = 170"],
    "%store": ["middle = 170\n%store middle"],
    "%%html and %%latex": ["%%html\n<b>Hi</b>", "%%latex\n$x$", "middle = 170"],
    "automagic": ["pwd", "middle = 170"],
    "help": ["np.median?\nhelp(len)\nmiddle = 170"],
    "!command": ["!echo hello\nmiddle = 170"],
    "%pip": ["%pip --version\nmiddle = 170"],
    "get_ipython": ["from IPython import get_ipython\nget_ipython().user_ns['middle'] = 170"],
    "_": [MEDIAN, "middle = _"],
    "__": [MEDIAN, "1 + 1", "middle = __"],
    "Out": [MEDIAN, "middle = Out[max(Out)]"],
    "In": ["# 170", "middle = int(In[-2][2:])"],
    "pasted prompts": [f">>> x = heights\n>>> middle = {MEDIAN}"],
    "an indented cell": [f"    x = heights\n    middle = {MEDIAN}"],
    "a future import": ["from __future__ import annotations\nmiddle: Unknown = 170"],
    "await": [FETCH, "middle = await fetch()"],
    "gather": [FETCH, "middle, _other = await asyncio.gather(fetch(), fetch())"],
    "to_thread": ["import asyncio\nmiddle = await asyncio.to_thread(np.median, heights)"],
    "a slider": ["import ipywidgets as w\ns = w.IntSlider(170, max=200)\ns", "middle = s.value"],
    "interact": [
        "from ipywidgets import interact\nseen = []",
        "@interact(h=(160, 180))\ndef f(h): seen.append(h)",
        "middle = seen[0]",
    ],
    "an Output": ["import ipywidgets\nwith ipywidgets.Output():\n    print(1)\n    middle = 170"],
    "rich display": [
        "from IPython.display import Markdown, clear_output\n"
        "display(Markdown('a'), display_id=True).update(Markdown('b'))",
        "clear_output()\nmiddle = 170",
    ],
    "a thread": [
        "import threading\ndef work():\n    global middle\n    middle = 170\n"
        "thread = threading.Thread(target=work)\nthread.start()\nthread.join()"
    ],
    "a thread pool": [
        "from concurrent.futures import ThreadPoolExecutor as E",
        POOL.format("E(3)"),
    ],
    "a process pool": [
        "from concurrent.futures import ProcessPoolExecutor as E",
        POOL.format("E(2)"),
    ],
    "multiprocessing": ["import multiprocessing", POOL.format("multiprocessing.Pool(2)")],
    "n_jobs=-1": [
        "from sklearn.dummy import DummyRegressor",
        "from sklearn.model_selection import cross_val_predict",
        "model, X = DummyRegressor(strategy='median'), np.ones((10, 1))\n"
        "middle = cross_val_predict(model, X, np.tile(heights, 2), cv=2, n_jobs=-1)[0]",
    ],
    "joblib": [
        "from joblib import Parallel, delayed\n"
        "(middle,) = Parallel(n_jobs=-1)(delayed(np.median)(h) for h in [heights])"
    ],
    "seaborn": [
        FRAME,
        "import seaborn as sns\nsns.set_theme()\nsns.regplot(df, x='n', y='h')\nmiddle = 170",
    ],
    "a saved figure": [
        "import matplotlib.pyplot as plt\nplt.hist(heights)\nplt.title(r'$\\beta$')\n"
        "plt.tight_layout()\nplt.savefig('h.png')\nplt.show()",
        "middle = 170 * (plt.imread('h.png').min() < 0.5)",
    ],
    "pandas' plots and styles": [
        FRAME,
        "df.plot()\ndf.style.bar()",
        "middle = df.query('n == 2').h.item()",
    ],
    "a formula": [
        FRAME,
        "import statsmodels.formula.api as smf",
        "fit = smf.quantreg('h ~ 1', df).fit()\nfit.summary()",
        "middle = round(fit.params.iloc[0])",
    ],
    "tqdm": ["from tqdm import tqdm\nmiddle = [h for h in tqdm(heights)][2]"],
    "tqdm.auto": ["from tqdm.auto import trange\nmiddle = [heights[i] for i in trange(5)][2]"],
    "tqdm.notebook": ["from tqdm.notebook import tqdm\nmiddle = list(tqdm(heights))[2]"],
    "rich's progress bar": ["from rich.progress import track\nmiddle = list(track(heights))[2]"],
    "a file of one's own": [FRAME, "df.to_csv('h.csv')\nmiddle = pd.read_csv('h.csv').h.median()"],
    "a workbook": [FRAME, "df.to_excel('h.xlsx')\nmiddle = pd.read_excel('h.xlsx').h.median()"],
    "pickle": [
        "import dataclasses, pickle\n@dataclasses.dataclass\nclass Fit:\n    middle: 'float'",
        "middle = pickle.loads(pickle.dumps(Fit(170))).middle",
    ],
    "its own source": [
        "import inspect\ndef f(): return 170",
        "middle = int(inspect.getsource(f)[-4:])",
    ],
    "logging and warnings": [
        "import logging, warnings\nlogging.basicConfig()",
        "logging.warning('a')\nwarnings.warn('b')\nmiddle = 170",
    ],
    "a main guard": ["if __name__ == '__main__':\n    middle = 170"],
    "a Colab guard": [
        "import sys\nif 'google.colab' in sys.modules:\n    %pip install x\nmiddle = 170"
    ],
    "much printing": ["for _n in range(2000): print('x' * 100, flush=True)\nmiddle = 170"],
    "a pause": ["import time\ntime.sleep(0.1)\nmiddle = 170"],
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    home = tmp_path_factory.mktemp("kernel")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(home))
        patch.delenv("MPLBACKEND", raising=False)
        manager, client = start_new_kernel(cwd=home)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def roomy():
    with Pool.for_own_code() as pool:
        yield pool


@pytest.mark.parametrize("habit", HABITS)
def test_what_passes_in_the_kernel_passes_in_the_judge(kernel, roomy, habit):
    *before, answer = HABITS[habit]
    notebook = tiny_course.submission(tiny_course.RIGHT | {"q3": answer})
    at = classroom.place(notebook, "q3-answer")
    notebook.cells[at:at] = map(new_code_cell, before)

    given = [classroom.cell(notebook, name).source for name in ("setup", "q3-setup")]
    for source in ("%reset -f\n__spec__ = None", *given, *HABITS[habit], "assert middle == 170"):
        reply = kernel.execute_interactive(source, timeout=120, output_hook=lambda message: None)
        assert reply["content"]["status"] == "ok", (source, reply["content"].get("evalue"))

    report = grade_notebook(tiny_course.problem_set(), notebook, roomy)
    assert (report.points, report.notes, report.failure) == (10, (), None)
