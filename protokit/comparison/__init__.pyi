from .gaps import gap as gap
from .grid import Steps as Steps
from .grid import counts as counts
from .protocol import compare as compare
from .result import Comparison as Comparison
from .splits import folds as folds
from .tuning import rank as rank
from .tuning import tune as tune
