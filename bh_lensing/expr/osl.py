"""The OSL emitter: a group becomes a function, a loop a loop, and a choice an `if`."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from .graph import Expr, Kind, is_constant, ordered
from .osl_library import HELPERS, literal, quoted, ramp_function
from .primitives import PRIMITIVES
from .structure import Function, Loop
from .textures import Stops

_WIDTH = 100
_LONGEST_INLINE = 48
_INDENT = "    "
_TYPES = {Kind.SCALAR: "float", Kind.VECTOR: "vector", Kind.LIGHT: "closure color"}
_SUM, _PRODUCT, _ATOM = range(3)
_BINDING = {"add": _SUM, "subtract": _SUM, "multiply": _PRODUCT, "divide": _PRODUCT}
_CALLS = {name: name for name in ("vector", "dot", "cross", "length", "distance")}
_CALLS |= {name: name for name in ("normalize", "rotate_z", "white_noise", "detached")}
_CALLS |= {"smoothstep": "smooth_step", "noise": "fractal_noise"}
# Keywords, globals, and the built-in functions that a variable's name could hide.
_LANGUAGE = """
    and bool break case catch char class closure color const continue default delete displacement
    do double else emit enum extern false float for friend goto if illuminance illuminate inline
    int long matrix new normal not operator or output point private protected public return shader
    short signed sizeof static string struct surface switch template this throw true try typedef
    uniform union unsigned varying virtual void volatile volume while u v time dtime abs min max
    clamp mix pow mod step trace texture area radians degrees round select spline hash background
    emission transparent holdout diffuse sheen reflect refract rotate transform"""
_RESERVED = {*HELPERS, *_CALLS, *PRIMITIVES, *_LANGUAGE.split()}


class ImageFile(NamedTuple):
    path: str
    is_srgb: bool  # or else it is read as it is


type Named = Mapping[str, Stops | ImageFile]


class Shader(NamedTuple):
    source: str
    inputs: tuple[str, ...]  # the names of the function's parameters
    outputs: tuple[str, ...]  # and of its results


class _Term(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


# A term, or the terms of several results. Which, only the expression's operation tells.
type _Known = dict[Expr, Any]


def shader(
    function: Function, named: Named | None = None, defaults: Sequence[ArrayLike] = ()
) -> Shader:
    """A whole source file. `named` holds the ramps and pictures that are referred to by name.

    `defaults` are numbers or triples for the function's parameters, which are otherwise 0.
    """
    file = _File(named or {})
    body = _Body(file)
    inputs = tuple(body.name(one.detail) for one in function.parameters)
    outputs = tuple(body.name(name) for name, _ in function.results)
    results = body.block(
        [value for _, value in function.results],
        {one: _Term(name) for one, name in zip(function.parameters, inputs, strict=True)},
    )
    declared = [
        f"{_TYPES[one.kind]} {name} = {_number(default)}"
        for one, name, default in zip_longest(function.parameters, inputs, defaults)
    ]
    for (_, value), name, result in zip(function.results, outputs, results, strict=True):
        declared.append(f"output {_TYPES[value.kind]} {name} = 0")
        body.line(f"{name} = {result.text};")
    main = body.definition(f"shader {_identifier(function.title)}_shader", declared)
    return Shader("\n\n".join([*file.definitions.values(), main]) + "\n", inputs, outputs)


def _number(value: ArrayLike | None) -> str:
    if value is None:
        return "0"
    parts = ", ".join(literal(float(part)) for part in np.ravel(value))
    return f"vector({parts})" if np.ndim(value) else parts


def _identifier(title: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", title.lower()).strip("_")
    return name if name[:1].isalpha() else f"value_{name}"


class _File:
    """The definitions that a shader needs, each after those that it calls."""

    def __init__(self, named: Named) -> None:
        self.named = named
        self.definitions: dict[str, str] = {}
        self._names: dict[Function | Stops, str] = {}

    def use(self, name: str) -> None:
        if name in HELPERS:
            self.definitions[name] = HELPERS[name]

    def ramp(self, given: Stops | str) -> str:
        stops = cast(Stops, self.named[given]) if isinstance(given, str) else given
        if stops not in self._names:
            name = self._name(stops, "Ramp")
            self.definitions[name] = ramp_function(name, stops)
        return self._names[stops]

    def function(self, function: Function) -> str:
        if function not in self._names:
            body = _Body(self)
            known = {one: _Term(body.name(one.detail)) for one in function.parameters}
            declared = [f"{_TYPES[one.kind]} {term.text}" for one, term in known.items()]
            outputs = [body.name(f"out_{name}") for name, _ in function.results]
            values = [value for _, value in function.results]
            for name, value, term in zip(outputs, values, body.block(values, known), strict=True):
                declared.append(f"output {_TYPES[value.kind]} {name}")
                body.line(f"{name} = {term.text};")
            name = self._name(function, function.title)
            self.definitions[name] = body.definition(f"void {name}", declared)
        return self._names[function]

    def _name(self, key: Function | Stops, title: str) -> str:
        """In CamelCase, which no variable or built-in has."""
        stem = _identifier(title).title().replace("_", "")
        self._names[key] = _unused(stem, {*self._names.values(), "I", "N", "P", "Ci", "Ng", "Ps"})
        return self._names[key]


def _unused(stem: str, taken: set[str]) -> str:
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


class _Body:
    """The statements of one function."""

    def __init__(self, file: _File) -> None:
        self._file = file
        self._lines: list[str] = []
        self._depth = 1
        self._taken = set(_RESERVED)
        self._temporaries = 0

    def name(self, wish: str) -> str:
        name = _unused(_identifier(wish), self._taken)
        self._taken.add(name)
        return name

    def line(self, text: str) -> None:
        self._lines.extend(_wrapped(text, _INDENT * self._depth))

    def definition(self, head: str, parameters: Iterable[str]) -> str:
        # No-break spaces keep each declaration on one line.
        listed = ", ".join(one.replace(" ", "\xa0") for one in parameters)
        opening = [line.replace("\xa0", " ") for line in _wrapped(f"{head}({listed})", "")]
        return "\n".join([*opening, "{", *self._lines, "}"])

    def block(self, roots: Sequence[Expr], outer: _Known) -> list[_Term]:
        """Writes what the roots need, leaving to each choice what it alone needs."""
        known = dict(outer)
        order = ordered(roots, known)
        readers = Counter([*roots, *(arg for node in order for arg in node.args)])
        certain = set(roots)
        for node in reversed(order):
            if node in certain:
                certain.update(
                    node.args[: 1 + len(node.detail)] if node.op == "when" else node.args
                )
        # A term that is left inline for a loop would be worked out again in every turn.
        looped = {arg for node in order if node.op == "repeat" for arg in node.args}
        for node in order:
            if node not in certain:
                continue
            value = self._emit(node, known)
            if node.op not in ("constant", "item") and isinstance(value, _Term):
                shared = readers[node] > 1 or node in looped
                if shared or len(value.text) > _LONGEST_INLINE:
                    value = self._temporary(node.kind, value)
            known[node] = value
        return [known[root] for root in roots]

    def _temporary(self, kind: Kind, value: _Term) -> _Term:
        self._temporaries += 1
        return self._declare(f"t{self._temporaries}", kind, value)

    def _declare(self, wish: str, kind: Kind, value: _Term) -> _Term:
        name = self.name(wish)
        self.line(f"{_TYPES[kind]} {name} = {value.text};")
        return _Term(name)

    def _emit(self, node: Expr, known: _Known) -> _Term | list[_Term] | dict[str, _Term]:
        if node.op == "when":
            return self._when(node, known)
        args = [known[arg] for arg in node.args]
        if node.op in PRIMITIVES:
            return self._primitive(node, args)
        if node.op in _CALLS:
            return self._call(_CALLS[node.op], args)
        match node.op:
            case "constant":
                return _Term(_number(node.detail))
            case "item":
                return args[0][node.detail]
            case "separate":
                whole = args[0]
                if not whole.text.isidentifier():
                    whole = self._temporary(Kind.VECTOR, whole)
                return [_Term(f"{whole.text}[{axis}]") for axis in range(3)]
            case "clamp":  # OSL's own lets the lower limit win
                return self._call("min", [self._call("max", args[:2]), args[2]])
            case "mix":
                return self._call("mix", [*self._widened(node, args)[:2], args[2]])
            case "ramp":
                return self._call(self._file.ramp(node.detail), args)
            case "picture":
                read = {"colour": Kind.VECTOR, "alpha": Kind.SCALAR}.items()
                path, is_srgb = cast(ImageFile, self._file.named[node.detail])
                file = [_Term(quoted(path)), _Term(str(int(is_srgb)))]
                return self._procedure("picture", [*file, *args], read)
            case "either":  # OSL runs the nodes behind an input only once it is read
                condition, then, otherwise = (arg.text for arg in args)
                chosen = self._declare("chosen", node.kind, _Term("0"))
                self.line(f"if ({condition} > 0) {chosen.text} = {then};")
                self.line(f"else {chosen.text} = {otherwise};")
                return chosen
            case "running":
                return _Term("1.0")
            case "raycast":
                kinds = {"Is Hit": Kind.SCALAR, "Hit Distance": Kind.SCALAR}
                kinds["Hit Position"] = Kind.VECTOR
                results = self._procedure("raycast", args, kinds.items())
                return dict(zip(kinds, results, strict=True)) | {"Self Hit": _Term("0.0")}
            case "call":
                named = [(name, value.kind) for name, value in node.detail.results]
                return self._procedure(self._file.function(node.detail), args, named)
            case "repeat":
                return self._repeat(node.detail, args, known)
        raise TypeError(f"OSL cannot compute {node!r} ({node.detail})")

    def _primitive(self, node: Expr, args: list[_Term]) -> _Term:
        template = PRIMITIVES[node.op].osl
        if (
            node.op == "multiply"
            and is_constant(node.args[1], -1)
            and node.args[0].kind is node.kind
        ):
            return _Term(f"-{args[0].within(_ATOM)}", _PRODUCT)
        if node.op in _BINDING:
            binding = _BINDING[node.op]
            return _Term(
                template.format(args[0].within(binding), args[1].within(binding + 1)), binding
            )
        self._file.use(template.partition("(")[0])
        return _Term(template.format(*(arg.text for arg in self._widened(node, args))))

    def _widened(self, node: Expr, args: list[_Term]) -> list[_Term]:
        return [
            term if arg.kind is node.kind else self._call("vector", [term])
            for arg, term in zip(node.args, args, strict=True)
        ]

    def _call(self, name: str, args: Iterable[_Term]) -> _Term:
        self._file.use(name)
        return _Term(f"{name}({', '.join(arg.text for arg in args)})")

    def _procedure(
        self, name: str, args: list[_Term], results: Iterable[tuple[str, Kind]]
    ) -> list[_Term]:
        outputs = [(_Term(self.name(wish)), kind) for wish, kind in results]
        for kind, type_name in _TYPES.items():
            if names := [term.text for term, its in outputs if its is kind]:
                self.line(f"{type_name} {', '.join(names)};")
        terms = [term for term, _ in outputs]
        self.line(f"{self._call(name, [*args, *terms]).text};")
        return terms

    def _when(self, node: Expr, known: _Known) -> list[_Term]:
        condition, *sides = node.args
        usual, other = sides[: len(node.detail)], sides[len(node.detail) :]
        chosen = [
            self._declare(name, value.kind, known[value])
            for name, value in zip(node.detail, usual, strict=True)
        ]
        self._open(f"if ({_test(condition, known[condition])})")
        for name, term in zip(chosen, self.block(other, known), strict=True):
            self.line(f"{name.text} = {term.text};")
        self._close()
        return chosen

    def _repeat(self, loop: Loop, args: list[_Term], outer: _Known) -> list[_Term]:
        state = {
            one: self._declare(one.detail, one.kind, first)
            for one, first in zip(loop.state, args, strict=False)
        }
        index = self.name("index")
        known = outer | state | {loop.index: _Term(index)}
        (count,) = self.block([loop.count], outer)
        self._open(f"for (float {index} = 0; {index} < {count.text}; {index} += 1)")
        if loop.done is not None:
            self.line(f"if ({_test(loop.done, *self.block([loop.done], known))}) break;")
        # Every new value is worked out from the old state before any of that is overwritten.
        names = {term.text for term in state.values()}
        next_state = {}
        for one, term in zip(loop.state, self.block(loop.next_state, known), strict=True):
            if (names - {state[one].text}) & set(re.findall(r"\w+", term.text)):
                term = self._declare(f"next_{one.detail}", one.kind, term)
            next_state[state[one].text] = term.text
        for name, text in next_state.items():
            if name != text:
                self.line(f"{name} = {text};")
        self._close()
        return list(state.values())

    def _open(self, head: str) -> None:
        self.line(f"{head} {{")
        self._depth += 1

    def _close(self) -> None:
        self._depth -= 1
        self.line("}")


def _test(condition: Expr, term: _Term) -> str:
    if condition.op == "less" and not term.text.isidentifier():
        return term.text.removeprefix("float(").removesuffix(")")
    return f"{term.text} > 0"


def _wrapped(text: str, indent: str) -> list[str]:
    if '"' in text:  # a string may not be broken
        return [indent + text]
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + _INDENT * 2,
        break_long_words=False,
        break_on_hyphens=False,
    )
