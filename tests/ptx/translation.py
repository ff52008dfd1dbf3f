"""Turns a PTX module into LLVM IR: declarations, operands and the flow of control.

Each thread has a frame of memory: its special registers, then a fixed place for every .local and .param variable.
A function returns 0 at its end, a fault, or the positive number of a barrier. One that can reach a barrier keeps its
registers in the frame too, and goes on where it stopped when it is called with `resuming`.
"""

import itertools
import re
from collections import ChainMap
from graphlib import CycleError, TopologicalSorter

from ptx.instructions import GARBAGE, REAL, Refused, elements, handler_of, handles, width

SPECIAL_REGISTERS = ("tid", "ntid", "ctaid", "nctaid")
TRAP, MISALIGNED, DIVERGED, EXIT = -1, -2, -3, -4
FAULTS = {TRAP: "trap", MISALIGNED: "misaligned address", DIVERGED: "only some threads reached a barrier"}

IGNORED = re.compile(r"//.*|/\*[\s\S]*?\*/|^[ \t]*\.(?:version|target|address_size 64|file|loc|pragma)\b.*", re.M)
HEADER = re.compile(r"\s*((?:\.\w+\s+)*?)\.(entry|func)\s*(?:\(([^)]*)\))?\s*([\w$]+)\s*(?:\(([^)]*)\))?[^{;]*([{;])")
STATEMENT = re.compile(r"\s*([{}]|[\w$]+:(?!\s*\.branchtargets)|[^;]+;)")
VARIABLE = re.compile(
    r"\s*(?:\.(?:visible|common|weak)\s+)?\.(global|const|local|shared|param)\s+(?:\.align\s+(\d+)\s+)?\.([bsuf]\d+)\s+"
    r"(?:\.ptr\s+(?:\.global\s+)?\.align\s+\d+\s+)?([\w$]+)(?:\[(\d+)\])?\s*(?:=([^;]*))?;?\s*"
)
INSTRUCTION = re.compile(r"(?:@(\S+)\s+)?([\w.:]+)(.*);", re.S)
OPERAND = re.compile(r"\{.*?\}|\(.*?\)|[^,]+")
ARGUMENTS = "i64 %frame, i64 %shared, i64 %params"
RUN_BLOCK = """
define i32 @run_block(i64 %frames, i64 %stride, i64 %count, i64 %shared, i64 %params) {{
start:
  br label %round
round:
  %resuming = phi i1 [0, %start], [1, %ended]
  br label %thread
thread:
  %index = phi i64 [0, %round], [%next, %agreed]
  %before = phi i32 [0, %round], [%status, %agreed]
  %offset = mul i64 %index, %stride
  %frame = add i64 %frames, %offset
  %answer = call i32 @"f.{entry}"({arguments}, i1 %resuming)
  %exited = icmp eq i32 %answer, {exit}
  %status = select i1 %exited, i32 0, i32 %answer
  %failed = icmp slt i32 %status, 0
  br i1 %failed, label %done, label %compare
compare:
  %first = icmp eq i64 %index, 0
  %same = icmp eq i32 %status, %before
  %agrees = or i1 %first, %same
  br i1 %agrees, label %agreed, label %diverged
agreed:
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %thread, label %ended
ended:
  %waiting = icmp sgt i32 %status, 0
  br i1 %waiting, label %round, label %done
diverged:
  ret i32 {diverged}
done:
  ret i32 %status
}}"""


def literal(text, kind):
    if text[:2] in ("0f", "0d", "0F", "0D") and 4 * len(text[2:]) == width(kind):
        return int(text[2:], 16)
    if kind in REAL or not re.fullmatch(r"-?(0x[\da-fA-F]+|[1-9]\d*|0)U?", text):
        raise Refused(f"unknown operand {text[:80]}")
    value = int(text.removesuffix("U"), 0)
    return int(value != 0) if kind == "pred" else value % (1 << width(kind))


class Module:
    def __init__(self, text):
        self.sizes = {"frame": 12 * len(SPECIAL_REGISTERS), "shared": 0}
        self.variables, self.functions, self.globals = {}, {}, []
        self.numbers = itertools.count(1)
        text, at = IGNORED.sub("", text).rstrip(), 0
        while at < len(text):
            if header := HEADER.match(text, at):
                linkage, kind, results, name, parameters, opening = header.groups()
                if ".extern" in linkage:
                    raise Refused(f"the .extern function {name} may give other bits than the CPU")
                at, depth, body = header.end(), int(opening == "{"), []
                while depth:
                    statement = STATEMENT.match(text, at)
                    at, depth = statement.end(), depth + (statement[1] == "{") - (statement[1] == "}")
                    body.append(statement[1])
                if body:
                    self.functions[name] = Function(self, name, kind == "entry", results, parameters, body)
            else:
                end = text.find(";", at) + 1 or len(text)
                self.declare(text[at:end], self.variables)
                at = end

    def reserve(self, area, size, alignment):
        start = -(-self.sizes[area] // alignment) * alignment
        self.sizes[area] = start + size
        return start

    def declare(self, text, scope):
        """Enter a variable's address within its state space in `scope`, and return that with its size."""
        if not (match := VARIABLE.fullmatch(text)):
            raise Refused(f"unknown declaration: {text.strip()[:200]}")
        space, alignment, kind, name, count, values = match.groups()
        n, count = width(kind), int(count or 1)
        size, alignment = n // 8 * count, int(alignment or n // 8)
        if space in ("global", "const"):
            values = [re.sub(r"generic\((.*)\)", r"\1", x) for x in re.findall(r"[^\s,{}]+", values or "")]
            values = [scope[x] if x in scope else literal(x, kind) for x in values] + [0] * (count - len(values))
            content = "[" + ", ".join(f"i{n} {value}" for value in values) + "]"
            symbol = f"@g{next(self.numbers)}"
            self.globals.append(f"{symbol} = internal global [{count} x i{n}] {content}, align {alignment}")
            scope[name] = f"ptrtoint (ptr {symbol} to i64)"
        else:
            scope[name] = self.reserve("shared" if space == "shared" else "frame", size, alignment)
        return scope[name], size

    def llvm(self):
        entries = [function for function in self.functions.values() if function.is_entry]
        if len(entries) != 1:
            raise Refused(f"one .entry is needed, but there are {len(entries)}")
        calls = {name: function.callees() for name, function in self.functions.items()}
        try:
            functions = [self.functions[name].llvm() for name in TopologicalSorter(calls).static_order()]
        except CycleError:
            raise Refused("functions call themselves") from None
        sizes = [*self.sizes.values(), len(entries[0].parameters), *(size for _, size in entries[0].parameters)]
        table = f"@sizes = constant [{len(sizes)} x i64] [{', '.join(f'i64 {size}' for size in sizes)}]"
        driver = RUN_BLOCK.format(entry=entries[0].name, arguments=ARGUMENTS, exit=EXIT, diverged=DIVERGED)
        return "\n".join([*self.globals, table, *functions, driver])


class Function:
    def __init__(self, module, name, is_entry, results, parameters, body):
        self.module, self.name, self.is_entry, self.body = module, name, is_entry, body
        self.variables, self.registers, self.branch_targets = ChainMap({}, module.variables), ChainMap(), {}
        self.results, self.parameters = (
            [module.declare(text, self.variables) for text in (group or "").split(",") if text.strip()]
            for group in (results, parameters)
        )
        self.lines = []  # a store to a register is a pair (slot, line), dropped if nothing loads that slot
        self.known = {}  # the values of the registers used since the last label
        self.loaded = {}  # the widths of the slots that need memory
        self.stops = []  # the labels at which a waiting thread goes on
        self.stop_place = module.reserve("frame", 4, 4)

    def callees(self):
        calls = (re.match(r"(?:@\S+\s+)?call\S*\s+(?:\(.*?\)\s*,\s*)?([\w$%]+)", text, re.S) for text in self.body)
        names = sorted({call[1] for call in calls if call})
        if unknown := [name for name in names if name not in self.module.functions]:
            raise Refused(f"a call of the unknown function {unknown[0]}")
        return names

    def llvm(self):
        for index, (place, size) in enumerate(self.parameters if self.is_entry else []):
            source = self.emit(f"load ptr, ptr {self.offset('%params', 8 * index)}")
            self.copy(self.offset("%frame", place), source, size)
        for text in self.body:
            try:
                self.translate(text)
            except Refused as error:
                raise Refused(f"{error}: {' '.join(text.split())[:200]}") from None
        self.leave(0)
        body, self.lines = self.lines, ["%status = alloca i32", "%faults = alloca i64", "store i64 0, ptr %faults"]
        for slot, n in self.loaded.items():
            if self.stops:
                place = self.emit(f"add i64 %frame, {self.module.reserve('frame', 8, 8)}")
                self.lines.append(f"{slot} = inttoptr i64 {place} to ptr")
            else:
                self.lines += [f"{slot} = alloca i{n}", f"store i{n} {GARBAGE % (1 << n)}, ptr {slot}"]
        stop = self.select("%resuming", 32, self.emit(f"load i32, ptr {self.offset('%frame', self.stop_place)}"), -1)
        self.switch(stop, self.stops, "begin")
        self.lines.append("begin:")
        self.lines += [x if isinstance(x, str) else x[1] for x in body if isinstance(x, str) or x[0] in self.loaded]
        self.label("end")
        faulty = self.emit(f"icmp ne i64 {self.emit('load i64, ptr %faults')}, 0")
        self.lines.append(f"ret i32 {self.select(faulty, 32, MISALIGNED, self.emit('load i32, ptr %status'))}")
        header = f'define internal i32 @"f.{self.name}"({ARGUMENTS}, i1 %resuming) nounwind {{'
        return "\n".join([header, *self.lines, "}"])

    def translate(self, text):
        if text == "{":
            self.variables, self.registers = self.variables.new_child(), self.registers.new_child()
        elif text == "}":
            self.variables, self.registers = self.variables.parents, self.registers.parents
        elif text[-1] == ":":
            self.label(f"L.{text[:-1]}")
        elif text.startswith(".reg"):
            kind, names = re.fullmatch(r"\.reg\s*\.(\w+)\s+(.*);", text, re.S).groups()
            for name, count in re.findall(r"([\w$%]+)(?:<(\d+)>)?", names):
                for each in [f"{name}{index}" for index in range(int(count))] if count else [name]:
                    self.registers[each] = f"%r{next(self.module.numbers)}", width(kind)
        elif text[0] == ".":
            self.module.declare(text, self.variables)
        elif ".branchtargets" in text:
            name, _, *targets = re.findall(r"[\w$]+", text)
            self.branch_targets[name] = [f"L.{target}" for target in targets]
        else:
            guard, opcode, operands = INSTRUCTION.fullmatch(text).groups()
            handler, groups = handler_of(opcode)
            operands = OPERAND.findall("".join(operands.split()))
            if guard and handler is branch:
                self.branch_if(self.get(guard, "pred"), f"L.{operands[0]}")
            elif guard:
                after = self.new_label()
                self.branch_if(self.get(f"!{guard}", "pred"), after)
                handler(self, *groups, *operands)
                self.label(after)
            else:
                handler(self, *groups, *operands)

    def emit(self, expression):
        value = f"%v{next(self.module.numbers)}"
        self.lines.append(f"{value} = {expression}")
        return value

    def select(self, condition, n, a, b):
        return self.emit(f"select i1 {condition}, i{n} {a}, i{n} {b}")

    def intrinsic(self, name, kind, *values):
        """Call an LLVM intrinsic on floats of one kind, or on integers of one width."""
        type_, suffix = (REAL[kind], kind) if kind in REAL else (f"i{kind}", f"i{kind}")
        return self.emit(f"call {type_} @llvm.{name}.{suffix}({', '.join(f'{type_} {x}' for x in values)})")

    def resize(self, value, kind, to):
        n = width(kind)
        change = "trunc" if to < n else "sext" if kind[0] == "s" else "zext"
        return value if n == to else self.emit(f"{change} i{n} {value} to i{to}")

    def get(self, operand, kind):
        if operand[0] == "!":
            return self.emit(f"xor i1 {self.get(operand[1:], kind)}, 1")
        if register := self.registers.get(operand):
            slot, n = register
            if slot not in self.known:
                self.known[slot], self.loaded[slot] = self.emit(f"load i{n}, ptr {slot}"), n
            return self.resize(self.known[slot], f"b{n}", width(kind))
        name, _, offset = operand.partition("+")
        if name in self.variables:
            address = self.emit(f"add i64 {self.variables[name]}, {offset or 0}")
            return self.resize(address, "b64", width(kind))
        if special := re.fullmatch(rf"%({'|'.join(SPECIAL_REGISTERS)})\.([xyz])", operand):
            place = 12 * SPECIAL_REGISTERS.index(special[1]) + 4 * "xyz".index(special[2])
            return self.resize(self.emit(f"load i32, ptr {self.offset('%frame', place)}"), "u32", width(kind))
        return literal(operand, kind)

    def put(self, operand, kind, value):
        if operand == "_":
            return
        if operand not in self.registers:
            raise Refused(f"unknown register {operand}")
        slot, n = self.registers[operand]
        self.known[slot] = value = self.resize(value, kind, n)
        self.lines.append((slot, f"store i{n} {value}, ptr {slot}"))

    def get_real(self, operand, kind):
        return self.emit(f"bitcast i{width(kind)} {self.get(operand, kind)} to {REAL[kind]}")

    def put_real(self, operand, kind, value):
        self.put(operand, kind, self.emit(f"bitcast {REAL[kind]} {value} to i{width(kind)}"))

    def window(self, space):
        """The host address at which a state space begins."""
        return {"shared": "%shared", "local": "%frame", "param": "%frame"}.get(space, 0)

    def offset(self, base, offset):
        return self.emit(f"inttoptr i64 {self.emit(f'add i64 {base}, {offset}') if offset else base} to ptr")

    def pointer(self, space, operand, size):
        """The pointer for an operand in brackets. A misaligned one is noted, and reported when the function leaves."""
        base, _, offset = operand[1:-1].partition("+")
        n = self.registers[base][1] if base in self.registers else 64
        address = self.get(base, f"u{n}")
        address = self.resize(self.emit(f"add i{n} {address}, {offset}") if offset else address, f"u{n}", 64)
        if size > 1:
            odd = self.emit(f"and i64 {address}, {size - 1}")
            faults = self.emit(f"or i64 {odd}, {self.emit('load i64, ptr %faults')}")
            self.lines.append(f"store i64 {faults}, ptr %faults")
        return self.offset(address, self.window(space))

    def copy(self, target, source, size):
        self.lines.append(f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)")

    def new_label(self):
        return f"b{next(self.module.numbers)}"

    def label(self, name):
        self.lines += [f"br label %{name}", f"{name}:"]
        self.known = {}

    def branch_if(self, condition, target):
        onward = self.new_label()
        self.lines += [f"br i1 {condition}, label %{target}, label %{onward}", f"{onward}:"]

    def switch(self, index, targets, otherwise):
        cases = " ".join(f"i32 {case}, label %{target}" for case, target in enumerate(targets))
        self.lines.append(f"switch i32 {index}, label %{otherwise} [{cases}]")

    def jump(self, target):
        self.lines += [f"br label %{target}", f"{self.new_label()}:"]

    def leave(self, status):
        self.lines.append(f"store i32 {status}, ptr %status")
        self.jump("end")

    def stop(self):
        """Note in the frame that the thread is to go on at a new label, and return that."""
        self.lines.append(f"store i32 {len(self.stops)}, ptr {self.offset('%frame', self.stop_place)}")
        self.stops.append(self.new_label())
        return self.stops[-1]


@handles(r"bra(?:\.uni)?")
def branch(f, target):
    f.jump(f"L.{target}")


@handles(r"brx\.idx(?:\.uni)?")
def branch_by_index(f, index, table):
    beyond = f.new_label()
    f.switch(f.get(index, "u32"), f.branch_targets[table], beyond)
    f.label(beyond)
    f.leave(TRAP)


@handles(r"(ret|exit|trap)(?:\.uni)?")
def finish(f, name):
    f.leave({"ret": 0, "exit": EXIT, "trap": TRAP}[name])


@handles(r"bar(?:rier)?(?:\.cta)?\.sync(?:\.aligned)?")
def barrier(f, number, count=None):
    if number != "0" or count:
        raise Refused("only barrier 0 of the whole block is known")
    onward = f.stop()
    f.leave(next(f.module.numbers))
    f.label(onward)


@handles(r"call(?:\.uni)?")
def call(f, *operands):
    results, name, arguments = (*operands, "()")[:3] if operands[0][0] == "(" else ("()", *operands, "()")[:3]
    callee = f.module.functions[name]
    for argument, (place, size) in zip(filter(None, elements(arguments)), callee.parameters, strict=True):
        f.copy(f.offset("%frame", place), f.offset("%frame", f.variables[argument]), size)
    resuming = 0
    if callee.stops:
        again, fresh, joined = f.stop(), f.new_label(), f.new_label()
        f.label(fresh)
        f.lines += [f"br label %{joined}", f"{again}:"]
        f.label(joined)
        resuming = f.emit(f"phi i1 [0, %{fresh}], [1, %{again}]")
    status = f.emit(f'call i32 @"f.{name}"({ARGUMENTS}, i1 {resuming})')
    f.lines.append(f"store i32 {status}, ptr %status")
    f.branch_if(f.emit(f"icmp ne i32 {status}, 0"), "end")
    for result, (place, size) in zip(filter(None, elements(results)), callee.results, strict=True):
        f.copy(f.offset("%frame", f.variables[result]), f.offset("%frame", place), size)
