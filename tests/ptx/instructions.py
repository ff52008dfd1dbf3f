"""What PTX's computing and memory instructions do, in LLVM IR. Values are integers, and floats are their bits.

Each handler gets the function being translated, the groups of its pattern and the operands. A pattern lists every
modifier that it allows, so anything else is refused.
"""

import re
from functools import cache

GARBAGE = 0xA5A5A5A5A5A5A5A5  # fills fresh registers and memory
INT, FLOAT, BITS = r"([su](?:16|32|64))", r"(f32|f64)", r"(b16|b32|b64)"
ANY = r"(pred|[bsu](?:8|16|32|64)|f32|f64)"
SPACE = r"(?:\.(global|const|local|shared|param))?"
REAL = {"f32": "float", "f64": "double"}
ROUNDINGS = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
INEXACT = r"(fma|mad)\..*f\d+|(add|sub|mul)\.f\d+|.*\.(ftz|approx|full)\..*"
_HANDLERS = []


class Refused(Exception):
    """The PTX has something that is unknown, or that a GPU might compute otherwise than the CPU."""


def width(kind):
    return 1 if kind == "pred" else int(kind[1:])


def handles(pattern):
    def register(handler):
        _HANDLERS.append((re.compile(pattern), handler))
        return handler

    return register


@cache
def handler_of(opcode):
    if re.fullmatch(INEXACT, opcode):
        raise Refused("may give other bits than the CPU")
    for pattern, handler in _HANDLERS:
        if match := pattern.fullmatch(opcode):
            return handler, match.groups()
    raise Refused("unknown instruction")


@handles(rf"(add|sub)\.{INT}")
@handles(rf"(and|or|xor)\.{ANY}")
def plain(f, name, kind, d, a, b):
    f.put(d, kind, f.emit(f"{name} i{width(kind)} {f.get(a, kind)}, {f.get(b, kind)}"))


@handles(rf"(not)\.{ANY}")
@handles(rf"(neg|abs)\.{INT}")
def unary(f, name, kind, d, a):
    n, a = width(kind), f.get(a, kind)
    result = f.emit(f"xor i{n} {a}, -1" if name == "not" else f"sub i{n} 0, {a}")
    f.put(d, kind, f.intrinsic("smax", n, a, result) if name == "abs" else result)


@handles(rf"(?:mul|mad)\.(lo|hi|wide)\.{INT}")
def multiply(f, part, kind, d, a, b, c=None):
    n = width(kind)
    full = n if part == "lo" else 2 * n
    a, b = (f.resize(f.get(x, kind), kind, full) for x in (a, b))
    result = f.emit(f"mul i{full} {a}, {b}")
    if part == "hi":
        result = f.resize(f.emit(f"lshr i{full} {result}, {n}"), f"b{full}", n)
    kind = f"b{full if part == 'wide' else n}"
    f.put(d, kind, f.emit(f"add i{width(kind)} {result}, {f.get(c, kind)}") if c else result)


@handles(rf"(div|rem)\.{INT}")
def divide(f, name, kind, d, a, b):
    n, a, b = width(kind), f.get(a, kind), f.get(b, kind)
    harmful = by_zero = f.emit(f"icmp eq i{n} {b}, 0")
    if kind[0] == "s":  # the lowest number over -1 stops a CPU too
        lowest, minus_one = f.emit(f"icmp eq i{n} {a}, {1 << n - 1}"), f.emit(f"icmp eq i{n} {b}, -1")
        harmful = f.select(lowest, 1, f.emit(f"or i1 {minus_one}, {by_zero}"), by_zero)
    result = f.emit(f"{kind[0]}{name} i{n} {a}, {f.select(harmful, n, 1, b)}")
    f.put(d, kind, f.select(by_zero, n, -1, result))


@handles(rf"(min|max)\.{INT}")
def extreme(f, name, kind, d, a, b):
    f.put(d, kind, f.intrinsic(kind[0] + name, width(kind), f.get(a, kind), f.get(b, kind)))


def shifted(f, name, n, value, amount):
    """A shift by a 32-bit amount, which may be the width or more."""
    within = f.resize(f.intrinsic("umin", 32, amount, n - 1), "u32", n)
    result = f.emit(f"{name} i{n} {value}, {within}")
    return result if name == "ashr" else f.select(f.emit(f"icmp ult i32 {amount}, {n}"), n, result, 0)


@handles(r"(shl|shr)\.([bsu](?:16|32|64))")
def shift(f, name, kind, d, a, b):
    name = name if name == "shl" else "ashr" if kind[0] == "s" else "lshr"
    n, a = width(kind), f.get(a, kind)
    usual = b.isdigit() and int(b) < n
    f.put(d, kind, f.emit(f"{name} i{n} {a}, {b}") if usual else shifted(f, name, n, a, f.get(b, "u32")))


@handles(r"shf\.([lr])\.(wrap|clamp)\.b32")
def funnel_shift(f, side, mode, d, a, b, c):
    c = f.get(c, "u32")
    amount = f.emit(f"and i32 {c}, 31") if mode == "wrap" else f.intrinsic("umin", 32, c, 32)
    result = shifted(f, "shl" if side == "l" else "lshr", 64, packed(f, 64, [a, b]), amount)
    f.put(d, "b64", f.emit(f"lshr i64 {result}, {32 if side == 'l' else 0}"))


def field(f, n, start, length):
    """The start and length of a bit field, and a mask of that length."""
    start, length = (f.emit(f"and i32 {f.get(x, 'u32')}, 255") for x in (start, length))
    return start, length, f.emit(f"xor i{n} {shifted(f, 'shl', n, -1, length)}, -1")


@handles(rf"bfe\.{INT}")
def extract_field(f, kind, d, a, b, c):
    n = width(kind)
    start, length, mask = field(f, n, b, c)
    moved = shifted(f, "ashr" if kind[0] == "s" else "lshr", n, f.get(a, kind), start)
    result = f.emit(f"and i{n} {moved}, {mask}")
    if kind[0] == "s":
        sign = f.emit(f"and i{n} {result}, {shifted(f, 'shl', n, 1, f.emit(f'sub i32 {length}, 1'))}")
        result = f.emit(f"sub i{n} {f.emit(f'xor i{n} {result}, {sign}')}, {sign}")
    f.put(d, kind, result)


@handles(rf"bfi\.{BITS}")
def insert_field(f, kind, d, a, b, start, length):
    n, b = width(kind), f.get(b, kind)
    start, _, mask = field(f, n, start, length)
    changes = f.emit(f"xor i{n} {b}, {shifted(f, 'shl', n, f.get(a, kind), start)}")
    changes = f.emit(f"and i{n} {changes}, {shifted(f, 'shl', n, mask, start)}")
    f.put(d, kind, f.emit(f"xor i{n} {b}, {changes}"))


@handles(r"prmt\.b32")
def permute(f, d, a, b, c):
    source, c = f.emit(f"bitcast i64 {packed(f, 64, [a, b])} to <8 x i8>"), f.get(c, "b32")
    result = "poison"
    for place in range(4):
        choice = f.emit(f"lshr i32 {c}, {4 * place}")
        byte = f.emit(f"extractelement <8 x i8> {source}, i32 {f.emit(f'and i32 {choice}, 7')}")
        only_sign = f.resize(f.emit(f"lshr i32 {choice}, 3"), "b32", 1)
        byte = f.select(only_sign, 8, f.emit(f"ashr i8 {byte}, 7"), byte)
        result = f.emit(f"insertelement <4 x i8> {result}, i8 {byte}, i32 {place}")
    f.put(d, "b32", f.emit(f"bitcast <4 x i8> {result} to i32"))


@handles(rf"(popc|clz|brev)\.{BITS}")
def count_or_reverse(f, name, kind, d, a):
    n, a = width(kind), f.get(a, kind)
    result = f.intrinsic("ctpop", n, a) if name == "popc" else f.intrinsic("bitreverse", n, a)
    if name == "clz":  # the zeros below the lowest one of the reversed bits
        below = f.emit(f"and i{n} {f.emit(f'sub i{n} {result}, 1')}, {f.emit(f'xor i{n} {result}, -1')}")
        result = f.intrinsic("ctpop", n, below)
    f.put(d, kind, result)


@handles(rf"(add|sub|mul|div|rcp)\.rn\.{FLOAT}")
def arithmetic(f, name, kind, d, *operands):
    values = [f.get_real(x, kind) for x in operands]
    name, a, b = ("div", "1.0", *values) if name == "rcp" else (name, *values)
    f.put_real(d, kind, f.emit(f"f{name} {REAL[kind]} {a}, {b}"))


@handles(rf"(min|max|abs|copysign|sqrt\.rn)\.{FLOAT}")
def real_function(f, name, kind, d, *operands):
    name = {"min": "minimumnum", "max": "maximumnum", "abs": "fabs", "sqrt.rn": "sqrt"}.get(name, name)
    values = [f.get_real(x, kind) for x in reversed(operands)]  # copysign has the sign first
    f.put_real(d, kind, f.intrinsic(name, kind, *values))


@handles(rf"neg\.{FLOAT}")
def negate(f, kind, d, a):
    f.put_real(d, kind, f.emit(f"fneg {REAL[kind]} {f.get_real(a, kind)}"))


@handles(rf"setp\.((?:eq|ne|lt|le|gt|ge)u?|lo|ls|hi|hs|num|nan)(?:\.(and|or|xor))?\.{ANY}")
def compare(f, test, joint, kind, d, a, b, c=None):
    if kind in REAL:
        test = {"num": "ord", "nan": "uno"}.get(test) or (test[2:] or "o") + test[:2]
        result = f.emit(f"fcmp {test} {REAL[kind]} {f.get_real(a, kind)}, {f.get_real(b, kind)}")
    else:
        test = {"eq": "eq", "ne": "ne", "lo": "ult", "ls": "ule", "hi": "ugt", "hs": "uge"}.get(test, kind[0] + test)
        result = f.emit(f"icmp {test} i{width(kind)} {f.get(a, kind)}, {f.get(b, kind)}")
    c = c and f.get(c, "pred")
    for opposite, target in enumerate(d.split("|")):
        value = f.emit(f"xor i1 {result}, 1") if opposite else result
        f.put(target, "pred", f.emit(f"{joint} i1 {value}, {c}") if joint else value)


@handles(rf"selp\.{ANY}")
def choose(f, kind, d, a, b, c):
    f.put(d, kind, f.select(f.get(c, "pred"), width(kind), f.get(a, kind), f.get(b, kind)))


def elements(operand):
    return operand.strip("{}()").split(",")


def packed(f, n, parts):
    result, each = 0, n // len(parts)
    for place, part in enumerate(parts):
        part = f.resize(f.get(part, f"b{each}"), f"b{each}", n)
        result = f.emit(f"or i{n} {result}, {f.emit(f'shl i{n} {part}, {place * each}')}")
    return result


@handles(rf"mov\.{ANY}")
def move(f, kind, d, a):
    n, targets = width(kind), elements(d)
    value = packed(f, n, elements(a)) if a[0] == "{" else f.get(a, kind)
    for place, target in enumerate(targets):
        f.put(target, kind, f.emit(f"lshr i{n} {value}, {place * n // len(targets)}") if place else value)


@handles(r"cvt\.([su](?:8|16|32|64))\.([su](?:8|16|32|64))")
def integer_to_integer(f, to, kind, d, a):
    f.put(d, to, f.resize(f.get(a, kind), kind, width(to)))


@handles(rf"cvt\.rn\.{FLOAT}\.([su](?:8|16|32|64))")
def integer_to_real(f, to, kind, d, a):
    f.put_real(d, to, f.emit(f"{kind[0]}itofp i{width(kind)} {f.get(a, kind)} to {REAL[to]}"))


@handles(r"cvt\.(f64)\.(f32)")
@handles(r"cvt\.rn\.(f32)\.(f64)")
def real_to_real(f, to, kind, d, a):
    f.put_real(
        d, to, f.emit(f"{'fpext' if to == 'f64' else 'fptrunc'} {REAL[kind]} {f.get_real(a, kind)} to {REAL[to]}")
    )


@handles(rf"cvt\.sat\.{FLOAT}\.\1")
def saturate(f, kind, d, a):
    positive = f.intrinsic("maximumnum", kind, f.get_real(a, kind), "0.0")
    f.put_real(d, kind, f.intrinsic("minimumnum", kind, positive, "1.0"))


@handles(rf"cvt\.(r[nzmp]i)\.{FLOAT}\.\2")
def round_real(f, rounding, kind, d, a):
    f.put_real(d, kind, f.intrinsic(ROUNDINGS[rounding], kind, f.get_real(a, kind)))


@handles(rf"cvt\.(r[nzmp]i)\.([su](?:8|16|32|64))\.{FLOAT}")
def real_to_integer(f, rounding, to, kind, d, a):
    n, real, a = width(to), REAL[kind], f.get_real(a, kind)
    whole = a if rounding == "rzi" else f.intrinsic(ROUNDINGS[rounding], kind, a)
    result = f.emit(f"call i{n} @llvm.fpto{to[0]}i.sat.i{n}.{kind}({real} {whole})")
    if n == 64 or kind == "f64":  # only the narrower conversions make 0 of a NaN
        result = f.select(f.emit(f"fcmp uno {real} {a}, 0.0"), n, 1 << n - 1, result)
    f.put(d, to, result)


@handles(rf"cvta(\.to)?{SPACE}\.(u64)")
def convert_address(f, to, space, kind, d, a):
    f.put(d, kind, f.emit(f"{'sub' if to else 'add'} i64 {f.get(a, kind)}, {f.window(space)}"))


@handles(rf"(ld|ldu|st)(?:\.volatile)?{SPACE}(?:\.nc)?(?:\.v[24])?\.{ANY}")
def load_or_store(f, name, space, kind, a, b):
    address, registers = (a, elements(b)) if name == "st" else (b, elements(a))
    n = width(kind)
    start = f.pointer(space, address, n // 8 * len(registers))
    for place, register in enumerate(registers):
        pointer = f.emit(f"getelementptr i{n}, ptr {start}, i64 {place}") if place else start
        if name == "st":
            f.lines.append(f"store i{n} {f.get(register, kind)}, ptr {pointer}, align 1")
        else:
            f.put(register, kind, f.emit(f"load i{n}, ptr {pointer}, align 1"))


# Not for floats, whose sum would depend on the order of the threads.
@handles(rf"(?:atom|red){SPACE}\.(add|and|or|xor|min|max|exch)\.([bsu](?:32|64))")
def atomic(f, space, name, kind, *operands):
    d, address, b = ("_", *operands)[-3:]
    n, b = width(kind), f.get(b, kind)
    pointer = f.pointer(space, address, n // 8)
    old = f.emit(f"load i{n}, ptr {pointer}, align 1")
    if name in ("min", "max"):
        b = f.intrinsic(kind[0] + name, n, old, b)
    elif name != "exch":
        b = f.emit(f"{name} i{n} {old}, {b}")
    f.lines.append(f"store i{n} {b}, ptr {pointer}, align 1")
    f.put(d, kind, old)
