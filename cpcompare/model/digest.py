"""A hash of everything in a model, in declared order."""

from collections.abc import Callable
from hashlib import blake2b

from cpcompare.interpreter import no_garbage_collection
from cpcompare.model.constraints import OnVariables, Predicate, Regular
from cpcompare.model.domains import can_be_listed
from cpcompare.model.expressions import Comparison, Constant, Domain, Expression, Variable
from cpcompare.model.guidance import Guidance
from cpcompare.model.kinds import refuse_unknown_kind
from cpcompare.model.model import Model
from cpcompare.model.statements import Constraint, Statement, in_order

SMALL = 8  # terms, whose text is quicker to write again than to look up


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


@no_garbage_collection()
def model_digest(model: Model) -> str:
    """The same in every process and on every machine, which a hash of the pickle is not."""
    listed = can_be_listed([variable.domain for variable in model.declared])
    domains = _Domains(listed)
    variables = [(each.name, domains.of(each.domain), *["helper"] * each.is_helper) for each in model.declared]
    texts = _Texts()
    constraints = ", ".join(in_order(model.statements, texts.of_statement))
    objective = f", ({model.objective.sense.value!a}, {texts.of(model.objective.term)})" if model.objective else ""
    guidance = f", {_plain(model.guidance)!a}" if model.guidance else ""
    origin = f", {(source.library, digest(source.content))!a}" if (source := model.origin) else ""
    return digest(f"({variables!a}, [{constraints}], {model.symmetries!a}{objective}{guidance}{origin})".encode())


def _plain(guidance: Guidance) -> object:
    phases = [(phase.name, phase.variables) for phase in guidance.search]
    restart = guidance.restart and (guidance.restart.name, guidance.restart.scale, guidance.restart.base)
    return sorted(guidance.hints.items()), phases, restart, guidance.inexpressible


class _Domains:
    """Each one's digest. Variables that share a domain mostly stand together."""

    def __init__(self, can_be_listed: bool) -> None:
        self._can_be_listed = can_be_listed
        self._known: dict[range | int, str] = {}
        self._last: tuple[Domain | None, str] = None, ""

    def of(self, domain: Domain) -> str:
        """That of a range is the same as for a list of its values, wherever a model could have had that."""
        if domain is not self._last[0]:
            if (key := domain if isinstance(domain, range) else id(domain)) not in self._known:
                self._known[key] = digest(repr(tuple(domain) if self._can_be_listed else domain).encode())
            self._last = domain, self._known[key]
        return self._last[1]


class _Texts:
    """Each expression as the text of nested tuples. A large one that several constraints share is worked out once."""

    def __init__(self) -> None:
        self._known: dict[int, str] = {}

    def of_statement(self, statement: Statement) -> list[str]:
        """A series has the texts of its constraints."""
        if isinstance(statement, Constraint):
            return [f"({statement.group!a}, {self.of(statement.condition)})"]
        blanks = {blank.index: f"\0{blank.index}\0" for blank in statement.blanks}  # ascii() leaves no other \0
        blanks |= {blank.index: f"('Constant', (\0{blank.index}\0,))" for blank in statement.number_blanks}
        text = f"({statement.group!a}, {self.of(statement.condition, blanks.__getitem__)})"
        parts, columns = text.replace("%", "%%").split("\0"), statement.columns()
        rows = zip(*(columns[int(each)] for each in parts[1::2]), strict=True) if parts[1:] else [()] * statement.length
        return list(map("%d".join(parts[::2]).__mod__, rows))

    def of(self, expression: Expression, of_index: Callable[[int], str] = str) -> str:
        if isinstance(expression, Variable):
            return of_index(expression.index)
        if type(expression) is Constant:
            return f"('Constant', ({expression.value!a},))"
        is_large = expression.size > SMALL
        if is_large and (known := self._known.get(id(expression))):
            return known
        parts = [f"('{type(expression).__name__}'", self._details(expression)]
        for operand in expression.operands:
            parts.append(self.of(operand, of_index))
        text = ", ".join(parts) + ")"
        if is_large:
            self._known[id(expression)] = text
        return text

    def _details(self, expression: Expression) -> str:
        if isinstance(expression, Comparison):
            return repr(expression.relation.value)
        refuse_unknown_kind(expression)
        if not isinstance(expression, OnVariables):
            return ascii(expression.details)
        (shared,) = expression.details
        if id(shared) not in self._known:
            self._known[id(shared)] = ascii(_listed(expression))
        return self._known[id(shared)]


def _listed(condition: OnVariables) -> object:
    match condition:
        case Predicate():
            return digest(condition.truth)
        case Regular(automaton=automaton):
            return automaton.moves, sorted(automaton.accepting)
    return condition.details
