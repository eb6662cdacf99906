"""The data sets in `data/`."""

import pandas as pd

from knotwork import content


def load(name: str) -> pd.DataFrame:
    """A fresh copy of the data set `name`. `data/README.md` gives its columns and units."""
    files = content.data_sets(content.edition_data)
    if name not in files:
        raise ValueError(f"name: there is no data set {name!r}. Choose from {', '.join(files)}.")
    return pd.read_csv(files[name])
