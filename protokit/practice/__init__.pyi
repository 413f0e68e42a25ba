from .notebook import check as check
from .notebook import hint as hint
from .notebook import ready as ready
from .notebook import solution as solution
