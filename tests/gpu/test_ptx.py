"""The PTX emulator that stands in for a GPU, against NumPy and Python's integers."""

import itertools
import math

import numpy as np
import pytest

import ptx

INTEGERS = [0, 1, 7, 31, 32, 33, 0x80, 0x8F1C, 0x12345678, 0x7FFFFFFF, 0x80000000, 0xDEADBEEF, 0xFFFFFFFF]
REALS = np.float32([0, -0.0, 0.5, 1.5, 2.5, -2.5, -0.1, 3, 1e-42, 3e9, -3e9, 1e30, np.inf, -np.inf, np.nan])


def program(body, before=""):
    """A kernel in which %a and %b hold the thread's two inputs, and %out points to its row of results."""
    return ptx.Program(f"""
        .version 8.0
        .target sm_90
        .address_size 64
        {before}
        .visible .entry kernel(.param .u64 inputs, .param .u64 outputs, .param .u32 row_bytes)
        {{
            .reg .pred %p, %q;
            .reg .b16 %h<2>;
            .reg .b32 %a, %b, %d, %i, %r<3>;
            .reg .b64 %in, %out, %w;
            ld.param.u64 %in, [inputs]; ld.param.u64 %out, [outputs]; ld.param.u32 %d, [row_bytes];
            mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;
            mad.lo.s32 %i, %r0, %r1, %r2;
            mad.wide.u32 %in, %i, 8, %in; mad.wide.u32 %out, %i, %d, %out;
            ld.global.nc.v2.u32 {{%a, %b}}, [%in];
            {body}
            ret;
        }}""")


def run(kernel, inputs, columns=1, blocks=1, **options):
    outputs = np.zeros((len(inputs), columns), np.uint32)
    values = np.uint64([inputs.ctypes.data, outputs.ctypes.data, 4 * columns])
    pointers = values.ctypes.data + 8 * np.arange(3)
    kernel.launch((blocks, 1, 1), (len(inputs) // blocks, 1, 1), pointers.ctypes.data, **options)
    return outputs


def results(cases, inputs):
    """What each piece of code leaves in %d."""
    body = "\n".join(f"{code}; st.global.u32 [%out+{4 * place}], %d;" for place, code in enumerate(cases))
    return dict(zip(cases, run(program(body), inputs, len(cases)).T, strict=True))


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def extracted(a, start, length, with_sign):
    sign = with_sign and length and a >> min(start + length - 1, 31) & 1
    return sum((a >> start + i & 1 if i < length and start + i < 32 else sign) << i for i in range(32))


def permuted(a, b, choices):
    source = (a | b << 32).to_bytes(8, "little")
    picks = [choices >> shift & 15 for shift in (0, 4, 8, 12)]
    return int.from_bytes([255 * (source[pick - 8] > 127) if pick > 7 else source[pick] for pick in picks], "little")


def test_integer_instructions():
    cases = {
        "shl.b32 %d, %a, %b": lambda a, b: a << min(b, 32),
        "shr.u32 %d, %a, %b": lambda a, b: a >> b,
        "shr.s32 %d, %a, %b": lambda a, b: signed(a) >> b,
        "shf.l.wrap.b32 %d, %a, 5, %b": lambda a, b: (a | 5 << 32) << b % 32 >> 32,
        "shf.r.clamp.b32 %d, %a, 5, %b": lambda a, b: (a | 5 << 32) >> min(b, 32),
        "mul.hi.s32 %d, %a, %b": lambda a, b: signed(a) * signed(b) >> 32,
        "mul.wide.u32 %w, %a, %b; mov.b64 {_, %d}, %w": lambda a, b: a * b >> 32,
        "mov.b64 %w, {%a, %b}; mul.hi.u64 %w, %w, -3; cvt.u32.u64 %d, %w": lambda a, b: (
            (a | b << 32) * (2**64 - 3) >> 64
        ),
        "div.s32 %d, %a, %b": lambda a, b: int(signed(a) / signed(b)) if b else -1,
        "rem.s32 %d, %a, %b": lambda a, b: int(math.fmod(signed(a), signed(b))) if b else -1,
        "rem.u32 %d, %a, %b": lambda a, b: a % b if b else -1,
        "min.u32 %d, %a, %b": min,
        "abs.s32 %d, %a": lambda a, b: abs(signed(a)),
        "popc.b32 %d, %a": lambda a, b: a.bit_count(),
        "cvt.u64.u32 %w, %a; clz.b64 %d, %w": lambda a, b: 64 - a.bit_length(),
        "brev.b32 %d, %a": lambda a, b: int(f"{a:032b}"[::-1], 2),
        "bfe.u32 %d, %a, %b, 9": lambda a, b: extracted(a, b & 255, 9, False),
        "bfe.s32 %d, %a, %b, 9": lambda a, b: extracted(a, b & 255, 9, True),
        "bfe.s32 %d, %a, 4, %b": lambda a, b: extracted(a, 4, b & 255, True),
        "bfi.b32 %d, 0x15, %a, %b, 4": lambda a, b: a & ~(15 << (b & 255)) | 5 << (b & 255),
        "prmt.b32 %d, %a, 0x81027304, %b": lambda a, b: permuted(a, 0x81027304, b),
        "ld.global.s8 %d, [%in]": lambda a, b: signed(a, 8),
        "cvt.s8.s32 %d, %a": lambda a, b: signed(a, 8),
        "cvt.u32.s16 %d, %a": lambda a, b: signed(a, 16),
        "mov.b32 {%h0, %h1}, %a; mov.b32 %d, {%h1, %h0}": lambda a, b: a >> 16 | a << 16,
        "setp.lt.s32 %p|%q, %a, %b; selp.s32 %d, -1, 2, %q": lambda a, b: 2 if signed(a) < signed(b) else -1,
        "setp.hi.u32 %p, %a, %b; mov.u32 %d, 3; @!%p add.s32 %d, %d, 1": lambda a, b: 3 + (a <= b),
    }
    pairs = list(itertools.product(INTEGERS, repeat=2))
    for code, found in results(cases, np.uint32(pairs)).items():
        assert found.tolist() == [cases[code](a, b) % 2**32 for a, b in pairs], code


@np.errstate(all="ignore")
def test_float_instructions():
    pairs = np.float32(list(itertools.product(REALS, repeat=2)))
    a, b = pairs.T
    wide, zeros = np.float64(a), (a == 0) & (b == 0)
    cases = {
        "mul.rn.f32 %d, %a, %a; sub.rn.f32 %d, %d, 0f3C23D70A": a * a - np.float32(0.01),
        "div.rn.f32 %d, %a, %b": a / b,
        "rcp.rn.f32 %d, %a": 1 / a,
        "sqrt.rn.f32 %d, %a": np.sqrt(a),
        "neg.f32 %d, %a": -a,
        "copysign.f32 %d, %a, %b": np.copysign(b, a),
        "min.f32 %d, %a, %b": np.where(zeros, -(-a - b), np.fmin(a, b)),
        "max.f32 %d, %a, %b": np.where(zeros, a + b, np.fmax(a, b)),
        "cvt.sat.f32.f32 %d, %a": np.where(a > 0, np.minimum(a, 1), 0),
        "cvt.rni.f32.f32 %d, %a": np.rint(a),
        "cvt.rpi.f32.f32 %d, %a": np.ceil(a),
        "cvt.rn.f32.u32 %d, %a": np.float32(a.view(np.uint32)),
        "cvt.f64.f32 %w, %a; add.rn.f64 %w, %w, 0d3FB999999999999A; cvt.rn.f32.f64 %d, %w": np.float32(wide + 0.1),
        "cvt.rzi.s32.f32 %d, %a": np.int32(np.nan_to_num(wide).clip(-(2**31), 2**31 - 1)),
        "cvt.rmi.u32.f32 %d, %a": np.uint32(np.nan_to_num(wide).clip(0, 2**32 - 1)),
        "cvt.rzi.s64.f32 %w, %a; mov.b64 {_, %d}, %w": np.int32(
            (np.trunc(np.nan_to_num(wide, nan=-1e30).clip(-1e30, 1e30)) // 2**32).clip(-(2**31), 2**31 - 1)
        ),
        "setp.ne.f32 %p, %a, %b; selp.u32 %d, 1, 0, %p": np.int32((a < b) | (a > b)),
        "setp.geu.f32 %p, %a, %b; selp.u32 %d, 1, 0, %p": np.int32(~(a < b)),
    }
    for code, found in results(cases, pairs).items():
        expected = cases[code]
        assert ((found == expected.view(np.uint32)) | np.isnan(expected) & np.isnan(found.view("f4"))).all(), code


def test_variables_jump_tables_and_atomics():
    kernel = program(
        """.local .align 4 .b8 depot[8];
        mov.u64 %w, table; mad.wide.u32 %w, %a, 2, %w; ld.const.u16 %d, [%w];
        mov.u64 %w, depot; cvta.local.u64 %w, %w; st.u32 [%w+4], %d; ld.local.u32 %d, [depot+4];
        $T: .branchtargets $twice, $once, $twice;
        brx.idx %a, $T;
        $twice: add.s32 %d, %d, %d;
        $once:
        .pragma "nounroll";
        atom.global.add.u32 %r0, [count], 5; ld.local.u32 %r1, [depot];
        st.global.v4.u32 [%out], {%d, %r0, %r1, %i};""",
        ".const .align 2 .b8 table[6] = {1, 1, 7}; .global .align 4 .u32 count = 10;",
    )
    found = run(kernel, np.uint32([[0, 0], [1, 0], [2, 0]]), 4, blocks=3, backwards=True)
    assert kernel.parameter_sizes == [8, 8, 4]
    assert found[:, [0, 1, 3]].tolist() == [[514, 20, 0], [7, 15, 1], [0, 10, 2]]
    assert found[:, 2].all()  # never written, and not zero


@pytest.mark.parametrize("guarded", [True, False])
def test_a_missing_barrier_shows_as_a_difference_between_the_orders(guarded):
    kernel = program(
        """mov.u32 %r0, 3;
        $again:
        { .param .b32 argument; .param .b32 result;
          st.param.b32 [argument+0], %a; call.uni (result), swap, (argument); ld.param.b32 %d, [result+0]; }
        mad.lo.s32 %a, %a, 2, %d; sub.s32 %r0, %r0, 1; setp.ne.s32 %p, %r0, 0; @%p bra $again;
        st.global.u32 [%out], %a;""",
        f""".shared .align 4 .b8 board[256];
        .func (.param .b32 theirs) swap(.param .b32 mine)
        {{
            .reg .b32 %value, %board, %me, %place;
            ld.param.u32 %value, [mine]; mov.u32 %board, board; mov.u32 %me, %tid.x;
            mad.lo.s32 %place, %me, 4, %board; st.shared.u32 [%place], %value;
            bar.sync 0;
            mad.lo.s32 %place, %me, -4, %board; ld.shared.u32 %value, [%place+252];
            {"bar.sync 0;" if guarded else ""}
            st.param.b32 [theirs], %value;
            ret;
        }}""",
    )
    inputs = np.random.default_rng(0).integers(1000, size=(128, 2), dtype=np.uint32)
    expected = inputs[:, 0].reshape(2, 64)
    for _ in range(3):
        expected = 2 * expected + expected[:, ::-1]
    forwards, backwards = (run(kernel, inputs, blocks=2, backwards=flag).ravel() for flag in (False, True))
    assert np.array_equal(forwards, backwards) == np.array_equal(forwards, expected.ravel()) == guarded


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@%p ld.global.u32 %d, [%in+2];", "misaligned"),
        ("@%p st.global.v2.u32 [%in+4], {%a, %b};", "misaligned"),
        ("@%p trap;", "trap"),
        ("@%p call.uni fail, ();", "trap"),
        ("@%p bar.sync 0;", "only some threads"),
        ("@%p bar.sync 0; @!%p bar.sync 0;", "only some threads"),
    ],
)
def test_faults(code, message):
    kernel = program(f"setp.eq.s32 %p, %a, 1; {code}", ".func fail() { trap; }")
    run(kernel, np.uint32([[0, 0], [0, 0]]))
    with pytest.raises(ptx.Fault, match=message):
        run(kernel, np.uint32([[0, 0], [1, 0]]))


@pytest.mark.parametrize(
    ("code", "before", "message"),
    [
        ("fma.rn.f32 %d, %a, %b, %a;", "", "other bits.*fma"),
        ("mad.rn.f32 %d, %a, %b, %a;", "", "other bits"),
        ("mul.f32 %d, %a, %b;", "", "other bits"),
        ("add.rn.ftz.f32 %d, %a, %b;", "", "other bits"),
        ("sqrt.approx.f32 %d, %a;", "", "other bits"),
        ("div.full.f32 %d, %a, %b;", "", "other bits"),
        ("", ".extern .func (.param .b32 y) sine(.param .b32 x);", "extern function sine"),
        ("add.rz.f32 %d, %a, %b;", "", "unknown instruction: add.rz"),
        ("add.sat.s32 %d, %a, %b;", "", "unknown instruction"),
        ("mov.u32 %d, %clock;", "", "unknown operand %clock"),
        ("", ".func again() { call again; ret; }", "call themselves"),
    ],
)
def test_refusals(code, before, message):
    with pytest.raises(ptx.Refused, match=message):
        program(code, before)
