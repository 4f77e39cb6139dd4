"""The one fitting engine: any family, any terms, weights and a Gaussian prior."""

from scoreline.inference.design import Design, Layout, Term
from scoreline.inference.mixture import Mixture
from scoreline.inference.newton import Optimum, maximise
from scoreline.inference.objective import Objective, Prior
from scoreline.inference.sparse import Sparse

__all__ = [
    "Design",
    "Layout",
    "Mixture",
    "Objective",
    "Optimum",
    "Prior",
    "Sparse",
    "Term",
    "maximise",
]
