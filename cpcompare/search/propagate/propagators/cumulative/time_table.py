"""Time-tabling (Lahrichi, 1982): from its latest start to its earliest end a task surely runs, and no task may go where
those compulsory parts leave it no room. The explanations are those of Schutt, Feydy, Stuckey and Wallace (2011).
"""

from collections.abc import Sequence

from cpcompare.search.propagate.interface import (
    ENDLESS,
    Changing,
    Network,
    Priority,
    Propagator,
    Scratch,
    Struct,
    Task,
    TaskTerms,
    Variable,
    Vector,
)
from cpcompare.search.propagate.propagators.sorting import sort_by
from cpcompare.search.propagate.propagators.tasks import add_resource

LOADED, LATER, EARLIER, ABSENT, RULES = range(5)


def post(network: Network, tasks: Sequence[TaskTerms], capacity: int) -> None:
    order, parts = range(len(tasks)), dict.fromkeys(("firsts", "stops", "heights"), Scratch(len(tasks)))
    add_resource(
        network, TimeTable, tasks, capacity, by_first=order, by_stop=order, profile=Scratch(2 * len(tasks) + 1), **parts
    )


class Step(Struct):
    """Its load lasts until the next step's moment."""

    moment: Changing
    load: Changing


class TimeTable(Propagator):
    priority = Priority.LARGE

    tasks: Vector[Task]
    capacity: Variable
    firsts: Vector[int]  # these five are of the compulsory parts
    stops: Vector[int]
    heights: Vector[int]
    by_first: Vector[int]
    by_stop: Vector[int]
    profile: Vector[Step]

    def propagate(self) -> bool:
        last, peak = self._build_profile(), self.profile[0]
        for step in range(1, last):
            peak = self.profile[step] if self.profile[step].load > peak.load else peak
        if peak.load and not self.capacity.at_least(peak.load, self._reason(LOADED, 0, peak.moment)):
            return False
        for number, task in enumerate(self.tasks):
            room = self.capacity.max - task.height.min
            is_placed = task.start.is_fixed and self.heights[number] > 0
            if peak.load <= room or is_placed or task.length.min <= 0 or task.present.is_false:
                continue
            if not (room >= 0 and self._has_start(number, last, room)):
                if task.present.holds and room >= 0:
                    return False
                if not (~task.present).enforce(self._reason(ABSENT, number, 0)):
                    return False
            elif task.present.holds and not self._pull_forward(number, last, room):
                return False
        return True

    def _reason(self, rule: int, number: int, moment: int) -> int:
        return (moment * len(self.tasks) + number) * RULES + rule

    def _build_profile(self) -> int:
        """Returns the last step, whose load is 0."""
        firsts, stops, heights, profile, size = self.firsts, self.stops, self.heights, self.profile, len(self.tasks)
        for number, task in enumerate(self.tasks):
            firsts[number], stops[number] = task.start.max, task.earliest_end
            is_sure = firsts[number] < stops[number] and task.present.holds
            heights[number] = max(0, task.height.min) if is_sure else 0
        sort_by(self.by_first, firsts)
        sort_by(self.by_stop, stops)
        started = stopped = last = 0
        profile[0].moment, profile[0].load = -ENDLESS, 0
        while stopped < size:
            if started < size and firsts[self.by_first[started]] < stops[self.by_stop[stopped]]:
                moment, change = firsts[self.by_first[started]], heights[self.by_first[started]]
                started += 1
            else:
                moment, change = stops[self.by_stop[stopped]], -heights[self.by_stop[stopped]]
                stopped += 1
            if change and moment != profile[last].moment:
                last += 1
                profile[last].moment, profile[last].load = moment, profile[last - 1].load
            profile[last].load += change
        return last

    def _step_at(self, moment: int, last: int) -> int:
        """The one that lasts through this moment, by bisection."""
        step, past = 0, last + 1
        while step + 1 < past:
            middle = (step + past) >> 1
            step, past = (middle, past) if self.profile[middle].moment <= moment else (step, middle)
        return step

    def _is_blocked(self, number: int, step: Step, room: int) -> bool:
        """Whether the other tasks need more than this room during the step."""
        if step.load > room and self.firsts[number] <= step.moment < self.stops[number]:
            return step.load - self.heights[number] > room
        return step.load > room

    def _has_start(self, number: int, last: int, room: int) -> bool:
        """A task that is present is pushed past each step that blocks it."""
        task = self.tasks[number]
        earliest, length, is_present = task.start.min, task.length.min, task.present.holds
        step = self._step_at(earliest, last)
        while step < last and self.profile[step].moment < earliest + length:
            stop = self.profile[step + 1].moment
            if self._is_blocked(number, self.profile[step], room):
                moment, earliest = min(stop, earliest + length) - 1, stop
                if is_present and not task.start.at_least(stop, self._reason(LATER, number, moment)):
                    return False
            step += 1
        return earliest <= task.start.max

    def _pull_forward(self, number: int, last: int, room: int) -> bool:
        task, length = self.tasks[number], self.tasks[number].length.min
        step = min(self._step_at(task.start.max + length - 1, last), last - 1)
        while step > 0 and self.profile[step + 1].moment > task.start.max:
            first = self.profile[step].moment
            if first < task.start.max + length and self._is_blocked(number, self.profile[step], room):
                reason = self._reason(EARLIER, number, max(first, task.start.max))
                if not task.start.at_most(first - length, reason):
                    return False
            step -= 1
        return True

    def explain(self) -> None:
        """Tasks that ran from `first` to `last`, and needed more than the room."""
        rule, number, bound = self.detail % RULES, self.detail // RULES % len(self.tasks), self.asked.value
        if rule == ABSENT:
            self._explain_absence(number)
            return
        first = last = self.detail // RULES // len(self.tasks)
        own, room = self.tasks[number], bound - 1
        if rule != LOADED:
            room = self.capacity.max - own.height.min
            own.because_of_size()
            self.capacity.because_of_max()
            if rule == LATER:
                first, last = min(first, bound - 1), bound - 1
                self.because(own.start >= first + 1 - own.length.min)
            else:
                first = min(bound + own.length.min, last)
                self.because(own.start <= last)
        for other, task in enumerate(self.tasks):
            if room < 0 or (other == number and rule != LOADED) or task.height.min <= 0 or not task.present.holds:
                continue
            if task.start.max <= first and task.earliest_end > last:
                room -= task.height.min
                task.because_of_size()
                self.because(task.start <= first)
                self.because(task.start >= last + 1 - task.length.min)
        if room >= 0:
            self.because_of_scope()

    def _explain_absence(self, number: int) -> None:
        """The tasks that surely ran at some time when this one could have."""
        first, stop = self.tasks[number].start.min, self.tasks[number].latest_end
        self.capacity.because_of_max()
        for other, task in enumerate(self.tasks):
            if other == number:
                task.length.because_of_min()
                task.height.because_of_min()
            elif max(first, task.start.max) < min(stop, task.earliest_end) and task.present.holds:
                task.because_of_size()
            else:
                continue
            task.start.because_of_min()
            task.start.because_of_max()
