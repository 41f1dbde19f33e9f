"""CP-SAT on one core, whose workers then take turns as the operating system sees fit."""

from cpcompare.solvers import cp_sat


class OneCore(cp_sat.CpSat):
    thread_count = 1
