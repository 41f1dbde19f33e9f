"""Who was fastest on one instance, and whether by more than the noise."""

from operator import itemgetter

from cpcompare.analysis.statistics import ratio_of_times
from cpcompare.execution.result import timed_alike
from cpcompare.execution.run import Status
from cpcompare.ratio import Ratio
from cpcompare.verification.verdict import JudgedInstance

EQUAL = Ratio(1.0)
OUT_OF_TIME = (Status.TIMEOUT, Status.UNKNOWN)


def rank(instance: JudgedInstance) -> None:
    """Give each answer that stands its ratio, and name the fastest contestant and the winner."""
    results = instance.results
    timed = [(time_s, result) for result in results if result.stands and (time_s := result.time_s)]
    if not timed or not timed_alike(results):
        return
    least, fastest = min(timed, key=itemgetter(0))
    fastest.vs_fastest, fastest_times, leads = EQUAL, fastest.times_s, []
    for time_s, result in timed:
        if result is not fastest:
            result.vs_fastest = ratio_of_times(time_s / least, result.times_s, fastest_times)
            leads.append(result.vs_fastest.is_above())
    for result in results:
        if result.status in OUT_OF_TIME and result.time_limit and not result.is_contradicted:
            at_limit = [result.time_limit] * len(fastest_times)  # it had no answer by then
            leads.append(ratio_of_times(result.time_limit / least, at_limit, fastest_times).is_above())
    instance.fastest, instance.winner = fastest.contestant, fastest.contestant if leads and all(leads) else None
