"""Learns a distance between multichannel recordings, classifies new ones, and says which channels matter."""

from importlib.metadata import version

from . import dtw, stream
from ._classifier import DtwLmnnClassifier
from ._cut import Cuts, Repetition, cut, cut_all
from ._errors import DataError, DtwLmnnError, DtwLmnnWarning, MemoryLimitError, ModelError, SettingError
from ._estimator import Certificate
from ._experiment import Evaluation, Explanation, evaluate, explain
from ._explore import DtwKMeans, Exploration, explore
from ._lmnn import LMNN, regularize
from ._native import Recording
from ._norm import Comparisons, Norm
from ._read import Dataset, read
from ._regressor import DtwLmnnRegressor

__version__ = version("dtw-lmnn")

__all__ = [
    "LMNN",
    "Certificate",
    "Comparisons",
    "Cuts",
    "DataError",
    "Dataset",
    "DtwKMeans",
    "DtwLmnnClassifier",
    "DtwLmnnError",
    "DtwLmnnRegressor",
    "DtwLmnnWarning",
    "Evaluation",
    "Explanation",
    "Exploration",
    "MemoryLimitError",
    "ModelError",
    "Norm",
    "Recording",
    "Repetition",
    "SettingError",
    "cut",
    "cut_all",
    "dtw",
    "evaluate",
    "explain",
    "explore",
    "read",
    "regularize",
    "stream",
]
