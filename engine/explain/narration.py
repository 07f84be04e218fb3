"""Each stage of a walkthrough in one sentence, one formula and a table of its arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from math import exp, isclose, log10

from neuropad.engine.base.formatting import counted, listed, number
from neuropad.engine.data.accounts import is_bent, readings
from neuropad.engine.explain.walkthrough import Phase, Stage, Walkthrough
from neuropad.engine.network.activation import Activation
from neuropad.engine.network.graph import BIAS, Key
from neuropad.engine.network.naming import connection_name
from neuropad.engine.network.neuron import Kind, Neuron
from neuropad.engine.settings.declarations import DECLARATIONS

LARGEST_POWER = 20  # beyond it, softmax is shown with the highest sum taken off
MOST_RECAPPED = 40  # parameters; the last stage lists so few again


@dataclass(frozen=True)
class Line:
    cells: Sequence[str]
    key: Key | None = None  # the parameter that can be nudged
    total: bool = False


@dataclass(frozen=True)
class Page:
    sentence: str
    formula: str
    headings: Sequence[str] = ()
    lines: Sequence[Line] = ()
    flows: Mapping[Key, float] = field(default_factory=dict)  # what travels on connections
    point: tuple[Activation, float, float] | None = None  # the sum and value on a neuron's curve


class Narrator:
    def __init__(
        self, walk: Walkthrough, digits: int = 4, worked: Callable[[str], str] = str
    ) -> None:
        """`worked` writes whatever a reader could work out, as opposed to what is given."""
        self._walk, self._network = walk, walk.project.network
        self._digits = digits
        self._n = partial(number, digits=digits)
        self._worked = worked

    def page(self, stage: Stage) -> Page:
        pages: Mapping[Phase, Callable[..., Page]] = {
            Phase.INPUTS: self._inputs,
            Phase.SUM: self._sum,
            Phase.SOFTMAX: self._softmax,
            Phase.PREDICTION: self._prediction,
            Phase.LOSS: self._loss,
            Phase.DELTA: self._delta,
            Phase.WEIGHTS: self._weights,
            Phase.STEP: self._step,
        }
        return pages[stage.phase]() if stage.neuron is None else pages[stage.phase](stage.neuron)

    def known(self, stage: Stage) -> dict[int, float]:
        """What each neuron shows by this stage: its value, or on the way back its delta."""
        walk = self._walk
        past = [*takewhile(stage.__ne__, walk.stages), stage]
        if stage.backward:
            shown = {s.neuron: walk.delta(s.neuron) for s in past if s.neuron and s.backward}
            if stage.phase is Phase.WEIGHTS and stage.neuron:
                return {s: walk.value(s) for s in self._network.sources[stage.neuron]} | shown
            return shown
        reached = [n.id for n in self._network.inputs] + [s.neuron for s in past if s.neuron]
        unshared = stage.phase is Phase.SUM
        return {
            each: walk.sum(each) if unshared and self._is_softmax(each) else walk.value(each)
            for each in reached
        }

    def nudged(self, key: Key) -> str:
        nudge, gradient = self._walk.nudge(key), self._walk.gradient(key)
        rounding = 1e-15 * max(nudge.above, 1) / nudge.size
        verdict = (
            "That is its gradient."
            if isclose(nudge.gradient, gradient, rel_tol=1e-3, abs_tol=rounding)
            else f"The gradient is {self._n(gradient)}, because a curve has a corner or step here."
        )
        name = "the bias" if key[0] == BIAS else f"the weight from “{self._name(key[0])}”"
        loss = "the loss plus decay’s cost" if self._decays else "the loss"
        return (
            f"With {name} {self._n(nudge.size)} lower, {loss} is {number(nudge.below, 9)}, "
            f"and with it {self._n(nudge.size)} higher, {number(nudge.above, 9)}. Their "
            f"difference ÷ {self._n(2 * nudge.size)} is {self._n(nudge.gradient)}. {verdict}"
        )

    def _inputs(self) -> Page:
        walk, network, n = self._walk, self._network, self._n
        encoding, scales = walk.project.data.encoding, walk.project.scaling.by_neuron
        given = readings(encoding, walk.cells, network.input_features, n)
        filled = encoding.values(walk.cells, network.input_features)[0]
        scaled = any(neuron.id in scales for neuron in network.inputs)
        lines = []
        for neuron, cell, raw in zip(network.inputs, given, filled, strict=True):
            cells, exact = [neuron.label, cell], self._exact(neuron)
            if exact(raw) != n(raw) and neuron.feature:
                cells[1] = readings(encoding, walk.cells, [neuron.feature], exact)[0]
            value = n(walk.value(neuron.id))
            if neuron.muted:
                cells[1] += " (muted, so 0)"
            elif neuron.id in scales:
                centre, spread = scales[neuron.id]
                value = f"({exact(raw)} − {_bracketed(exact(centre))}) ÷ {n(spread)} = {value}"
            lines.append(Line(cells + [value] * scaled))
        if scaled:
            shift, divisor = self._scaling_words(network.inputs)
            return Page(
                "The row’s numbers enter the inputs, scaled so that no column swamps the rest.",
                f"value = (number − {shift}) ÷ {divisor}",
                ("input", "in the row", "value"),
                lines,
            )
        sentence = "The row’s numbers enter the inputs just as they are."
        return Page(sentence, "value = number", ("input", "value"), lines)

    def _sum(self, neuron: int) -> Page:
        walk, n, name = self._walk, self._n, self._name(neuron)
        w, activation, keys = self._w, self._network[neuron].activation, walk.keys(neuron)
        total, value = walk.sum(neuron), walk.value(neuron)
        flows = {key: walk.value(key[0]) * walk.weight(key) for key in keys}
        origins = self._origins([self._network[each] for each in self._network.sources[neuron]])
        lines = []
        for key, part in flows.items():
            product = (
                "" if key[0] == BIAS else f"{self._value(key[0])} × {self._term(walk.weight(key))}"
            )
            adds = n(part) if key[0] == BIAS else w(part)
            lines.append(Line([origins.get(key[0], self._name(key[0])), product, adds]))
        lines.append(Line(["sum", "", w(total)], total=True))
        flows.pop((BIAS, neuron), None)
        headings = ("from", "value × weight", "adds")
        adding = "Σ value × weight" + " + bias" * self._network[neuron].has_bias
        sentence = f"“{name}” adds up what arrives and gets {w(total)}"
        if activation is Activation.SOFTMAX:
            return Page(
                f"{sentence}, which waits for softmax.", f"sum = {adding}", headings, lines, flows
            )
        if activation is Activation.LINEAR:
            sentence, formula = f"{sentence}, which it passes on as it is.", f"value = {adding}"
        else:
            sentence = f"{sentence}, which {activation.label} turns into {w(value)}."
            formula = f"value = {activation.label}({adding})"
        return Page(sentence, formula, headings, lines, flows, (activation, total, value))

    def _softmax(self) -> Page:
        walk, n = self._walk, self._w
        sums = {each.id: walk.sum(each.id) for each in self._network.outputs}
        shift = top if abs(top := max(sums.values())) > LARGEST_POWER else 0
        powers = {each: exp(total - shift) for each, total in sums.items()}
        power = f"e^(sum − {self._worked(self._term(shift))})" if shift else "e^sum"
        lines = [
            Line([self._name(each), n(sums[each]), n(powers[each]), n(walk.value(each))])
            for each in sums
        ]
        return Page(
            "Softmax makes each sum positive, then gives each output its share of the total.",
            f"probability = {power} ÷ total",
            ("output", "sum", power, "probability"),
            [*lines, Line(["total", "", n(sum(powers.values())), "1"], total=True)],
        )

    def _prediction(self) -> Page:
        walk, n, predictor = self._walk, self._n, self._walk.project.predictor
        w, estimates = self._w, predictor.estimates(walk.cells)
        if classes := predictor.classes:
            chosen = int(predictor.decide(estimates)[0])
            rule = "answer = the class with the highest probability"
            if len(classes) == 2 and predictor.cutoff != 0.5:
                rule = (
                    f"“{classes[predictor.positive]}” from the cut-off, {n(predictor.cutoff)}, up"
                )
            lines = [
                Line([name, w(share)], total=place == chosen)
                for place, (name, share) in enumerate(zip(classes, estimates[0], strict=True))
            ]
            sentence = f"The network answers “{self._worked(classes[chosen])}”."
            return Page(sentence, rule, ("class", "probability"), lines)
        scales, lines = predictor.scaling.by_neuron, []
        for neuron, estimate in zip(self._network.outputs, estimates[0], strict=True):
            working = w(estimate)
            if neuron.id in scales:
                centre, spread = scales[neuron.id]
                product = f"{self._value(neuron.id)} × {self._term(spread)}"
                working = f"{product} + {self._term(centre)} = {working}"
            lines.append(Line([neuron.label, working]))
        named = zip(predictor.targets, estimates[0], strict=True)
        answers = listed(f"{w(estimate)} for “{name}”" for name, estimate in named)
        scaled = any(neuron.id in scales for neuron in self._network.outputs)
        shift, divisor = self._scaling_words(self._network.outputs)
        return Page(
            f"The network predicts {answers}.",
            "prediction = value" + f" × {divisor} + {shift}" * scaled,
            ("output", "prediction"),
            lines,
        )

    def _loss(self) -> Page:
        walk, n, outputs = self._walk, self._n, self._network.outputs
        w = self._w
        loss, squared = w(walk.trace.loss), walk.settings.loss == "squared"
        pairs = [(walk.value(each.id), walk.target(each.id)) for each in outputs]
        origins, lines = self._origins(outputs), []
        for each, (value, target) in zip(outputs, pairs, strict=True):
            difference = [
                f"{self._worked(self._term(value - target))}² = {w((value - target) ** 2)}"
            ] * squared
            lines.append(Line([origins.get(each.id, each.label), w(value), n(target), *difference]))
        headings = ("output", "value", "target", "difference²")[: 3 + squared]
        lines.append(Line(["loss", *[""] * (1 + squared), loss], total=True))
        if squared:
            sentence = (
                f"Each difference is squared, so that it counts either way: the loss is {loss}."
            )
            formula = "Σ (value − target)²"
            if factor := self._scale(1):
                formula += f" = {factor}{w(sum((value - target) ** 2 for value, target in pairs))}"
        elif walk.settings.loss == "poisson":
            sentence = f"A miss counts for less where the target is large: the loss is {loss}."
            formula = "2 Σ (target × ln(target ÷ value) + value − target)"
        elif all(each.feature and each.feature.is_flag for each in outputs):
            sentence = f"The less likely the right class, the larger the loss: here it is {loss}."
            right = next((value for value, target in pairs if target), 1 - pairs[0][0])
            formula = f"−ln(probability of the right class, {w(right)})"
        else:
            sentence = f"The further a value is from its target, the larger the loss: here {loss}."
            formula = "−Σ (target × ln value + (1 − target) × ln(1 − value))"
        return Page(sentence, f"loss = {self._scale(1)}{formula}", headings, lines)

    def _delta(self, neuron: int) -> Page:
        walk, n, name = self._walk, self._w, self._name(neuron)
        delta, slope, activation = (
            walk.delta(neuron),
            walk.slope(neuron),
            self._network[neuron].activation,
        )
        point = (
            None if self._is_softmax(neuron) else (activation, walk.sum(neuron), walk.value(neuron))
        )
        sentence = (
            f"Raising the sum of “{name}” changes the loss {n(delta)} times as much: its delta, δ."
        )
        result = Line(["δ", "", n(delta)], total=True)
        sloped = Line(["× slope", f"of {activation.label} at {n(walk.sum(neuron))}", n(slope)])
        if self._network[neuron].kind is Kind.HIDDEN:
            flows = self._returning(neuron)
            lines = [
                Line(
                    [
                        self._name(key[1]),
                        f"{n(walk.delta(key[1]))} × {self._term(walk.weight(key))}",
                        n(part),
                    ]
                )
                for key, part in flows.items()
            ]
            lines += [Line(["error", "added up", n(sum(flows.values()))]), sloped, result]
            formula = "δ = (Σ δ × weight) × slope"
            return Page(sentence, formula, ("back from", "δ × weight", ""), lines, flows, point)

        value, target = walk.value(neuron), walk.target(neuron)
        difference = f"{n(value)} − {self._term(target)}"
        if (error := self._error(neuron)) is not None:
            formula = f"δ = error × slope, where error = {self._scale(2)}(value − target)"
            lines = [Line(["error", f"{self._scale(2)}({difference})", n(error)]), sloped, result]
        elif walk.settings.loss == "squared":
            formula = f"δ = {self._scale(2)}value × (difference − Σ difference × value)"
            lines = [Line(["difference", difference, n(value - target)]), result]
        else:
            twice = walk.settings.loss == "poisson"
            name = "Poisson deviance" if twice else "cross-entropy"
            formula = f"δ = {self._scale(1 + twice)}(value − target): {name} cancels the slope"
            lines = [Line(["difference", difference, n(value - target)]), result]
        return Page(sentence, formula, (), lines, {}, point)

    def _weights(self, neuron: int) -> Page:
        walk, n, w, network = self._walk, self._n, self._w, self._network
        delta, rate, error = (
            walk.delta(neuron),
            walk.settings.rate or 0.0,
            self._error(neuron),
        )
        places = network.parameters.places(walk.keys(neuron))
        is_tied = bool(network.is_tied[places].any())
        extra = " + tied" * is_tied + " + decay" * self._decays
        lines = []
        for key in walk.keys(neuron):
            gradient, value, old = walk.gradient(key), walk.value(key[0]), walk.weight(key)
            chain = f"{w(delta)} × {self._value(key[0], self._term)}"
            if extra and not isclose(gradient, delta * value):
                chain += f" + {self._worked(self._term(gradient - delta * value))}"
            new = walk.new_weights[network.index[key]]
            change = f"{n(old)} − {n(rate)} × {self._worked(self._term(gradient))} = {w(new)}"
            if key in network.frozen:
                change = f"frozen at {n(old)}"
            lines.append(Line([self._name(key[0]), f"{chain} = {w(gradient)}", change], key))
        factors = "δ"
        if error is not None:
            factors = f"error {w(error)} × slope {w(walk.slope(neuron))}"
        shared = " A tied weight also gets δ × value from every other place where it is used."
        return Page(
            f"Each weight into “{self._name(neuron)}” moves a little way against its gradient."
            + shared * is_tied,
            f"gradient = {factors} × value{extra}" + ", which pulls towards 0" * self._decays,
            ("from", f"δ × value{extra} = gradient", "old − rate × gradient = new"),
            lines,
            {(s, neuron): walk.gradient((s, neuron)) for s in network.sources[neuron]},
        )

    def _step(self) -> Page:
        walk, project = self._walk, self._walk.project
        moved = counted(
            int(((walk.new_weights != project.weights) & ~self._network.is_follower).sum()),
            "number",
        )
        exact = partial(number, digits=self._digits + 2)  # a step changes little
        before, after = self._worked(exact(walk.trace.loss)), exact(walk.new_loss)
        sentence = f"The step changes {moved}, and takes this row’s loss from {before} to {after}."
        if walk.new_loss > walk.trace.loss:
            sentence += " A smaller rate would not overshoot."
        own = project.run.hyperparameters or project.settings
        if own.optimizer != "sgd":
            method = DECLARATIONS["optimizer"].choices.get(str(own.optimizer), "its own method")
            sentence += f" This is plain gradient descent on one row; Train uses {method}."
        elif own.batch != 1 and len(project.data.training_rows) > 1:
            sentence += " Train takes such a step for several rows at once, unless Batch is 1."
        if own.dropout:
            sentence += " Here every neuron takes part; in training, dropout makes some sit out."
        formula = f"new = old − rate × gradient, with rate {self._n(walk.settings.rate or 0)}"
        keys = self._network.parameters if len(project.weights) <= MOST_RECAPPED else ()
        lines = [
            Line([connection_name(self._network, key), exact(old), self._worked(exact(new))])
            for key, old, new in zip(keys, project.weights, walk.new_weights, strict=False)
            if old != new
        ]
        return Page(f"{sentence} {walk.refusal}".strip(), formula, ("weight", "old", "new"), lines)

    @property
    def _decays(self) -> bool:
        return self._walk.settings.has_decay

    def _returning(self, neuron: int) -> dict[Key, float]:
        keys = ((neuron, t) for t in self._network.targets[neuron] if t in self._network.live)
        return {key: self._walk.delta(key[1]) * self._walk.weight(key) for key in keys}

    def _error(self, neuron: int) -> float | None:
        """How the loss changes with a neuron's value, where its delta is that times its slope."""
        walk = self._walk
        if self._network[neuron].kind is Kind.HIDDEN:
            return sum(self._returning(neuron).values())
        if walk.settings.loss == "squared" and not self._is_softmax(neuron):
            return 2 * walk.factor * (walk.value(neuron) - walk.target(neuron))
        return None

    def _is_softmax(self, neuron: int) -> bool:
        return self._network[neuron].activation is Activation.SOFTMAX

    def _name(self, neuron: int) -> str:
        return "bias" if neuron == BIAS else self._network[neuron].label

    def _origins(self, neurons: Sequence[Neuron]) -> dict[int, str]:
        """For those whose value or target is scaled: the name, and the number in the row."""
        project = self._walk.project
        scales = project.scaling.by_neuron
        scaled = [each for each in neurons if each.id in scales and not each.muted]
        features = [each.feature for each in scaled if each.feature]
        numbers = project.data.encoding.values(self._walk.cells, features)[0] if scaled else ()
        bent = partial(is_bent, project.data.encoding)
        return {
            each.id: f"{each.label} (scaled from {'the bent ' * bent(each.feature)}"
            f"{self._exact(each)(raw)})"
            for each, raw in zip(scaled, numbers, strict=True)
        }

    def _scaling_words(self, neurons: Sequence[Neuron]) -> tuple[str, str]:
        """A column is not centred on its mean where no bias could undo that."""
        project = self._walk.project
        scales, summaries = project.scaling.by_neuron, project.data.encoding.summaries
        pairs = [
            (scales[n.id], summaries[n.feature]) for n in neurons if n.id in scales and n.feature
        ]
        is_standard = all(scale == (summary.mean, summary.spread or 1) for scale, summary in pairs)
        return ("mean", "standard deviation") if is_standard else ("offset", "scale")

    def _scale(self, times: float) -> str:
        factor = times * self._walk.factor
        return "" if isclose(factor, 1) else f"{self._n(factor)} × "

    def _term(self, value: float) -> str:
        return _bracketed(self._n(value))

    def _exact(self, neuron: Neuron) -> Callable[[float], str]:
        """For its column. A narrow range far from 0, such as a date's year, needs more digits."""
        centre, spread = self._walk.project.scaling.by_neuron.get(neuron.id, (0, 1))
        more = min(int(log10(max(abs(centre / spread), 1))), 10)
        return partial(number, digits=self._digits + more)

    def _w(self, value: float) -> str:
        return self._worked(self._n(value))

    def _value(self, neuron: int, write: Callable[[float], str] | None = None) -> str:
        text = (write or self._n)(self._walk.value(neuron))
        is_given = neuron == BIAS or self._network[neuron].kind is Kind.INPUT
        return text if is_given else self._worked(text)


def _bracketed(text: str) -> str:
    return f"({text})" if text.startswith("−") else text
