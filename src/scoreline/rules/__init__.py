"""Competitions as data. Importing this package compiles nothing: ranking loads when used."""

from scoreline.rules.league import Deduction, Playoff, Rules, Split
from scoreline.rules.loading import RulesFiles, rules_for
from scoreline.rules.parts import Round, Scoring

__all__ = ["Deduction", "Playoff", "Round", "Rules", "RulesFiles", "Scoring", "Split", "rules_for"]
