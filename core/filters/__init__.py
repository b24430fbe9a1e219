"""WEKA's filters. Each maps a Dataset to a new Dataset, which shares the unchanged columns."""

from assoclab.core.filters.base import Filter
from assoclab.core.filters.chain import AllFilter, MultiFilter
from assoclab.core.filters.cut_points import DiscretizeAtCuts
from assoclab.core.filters.denormalize import Denormalize
from assoclab.core.filters.discretize import Discretize, SupervisedDiscretize
from assoclab.core.filters.lookup import RenameFromFile
from assoclab.core.filters.relabeling import MergeManyValues
from assoclab.core.filters.removal import Remove, RemoveUseless
from assoclab.core.filters.rows import Randomize, RemoveWithValues, Resample
from assoclab.core.filters.scaling import Normalize, ReplaceMissingValues, Standardize
from assoclab.core.filters.subset import SubsetByExpression
from assoclab.core.filters.to_binary import NominalToBinary, NumericToBinary
from assoclab.core.filters.to_nominal import NumericToNominal, StringToNominal
from assoclab.core.filters.weights import RemoveWeights, RepeatByWeight

__all__ = [
    "AllFilter",
    "Denormalize",
    "Discretize",
    "DiscretizeAtCuts",
    "Filter",
    "MergeManyValues",
    "MultiFilter",
    "NominalToBinary",
    "Normalize",
    "NumericToBinary",
    "NumericToNominal",
    "Randomize",
    "Remove",
    "RemoveUseless",
    "RemoveWeights",
    "RemoveWithValues",
    "RenameFromFile",
    "RepeatByWeight",
    "ReplaceMissingValues",
    "Resample",
    "Standardize",
    "StringToNominal",
    "SubsetByExpression",
    "SupervisedDiscretize",
]
