"""Short tours on a matrix of costs: the three searches of Vallade's section 4.2.2, and the exact optimum."""

from playbench.optim.tours.ants import AntColony
from playbench.optim.tours.genetic import Genetic
from playbench.optim.tours.method import Criterion
from playbench.optim.tours.search import TOUR_ALGORITHMS, Tour, find_tour
from playbench.optim.tours.swarm import Swarm

__all__ = ["TOUR_ALGORITHMS", "AntColony", "Criterion", "Genetic", "Swarm", "Tour", "find_tour"]
