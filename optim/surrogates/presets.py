"""The variants of tables 5.4 to 5.8, by name. A name with no base at its end takes the usual one."""

import math
from dataclasses import replace
from types import MappingProxyType

from playbench.optim.surrogates.settings import ALPHA, Ego, Prescreening, Sapeo, Surrogate

# Table 5.2, with plain Kriging as in section 2.3.
_CLOSE = Surrogate(sampling="close", whiten=False, quadratic=False, directional=False)
_FIT = replace(_CLOSE, sampling="fit")
_SAPEO = Sapeo(
    surrogate=_CLOSE, alpha=ALPHA, critical="front", batch=1, rounds=math.inf, confirm=False, finish=True, patience=10
)
# Section 3.2.3: it evaluates its best points as it goes, and so needs no finish.
GP_DEMO = replace(_SAPEO, surrogate=replace(_FIT, directional=True), confirm=True, finish=False)

_VARIANTS: dict[str, Sapeo | Prescreening | Ego] = {
    "sapeo": _SAPEO,
    "sapeo-lenient": replace(_SAPEO, cutoff=5),
    "gp-demo": replace(_SAPEO, surrogate=_FIT),
    "sapeo-unvalidated": replace(_SAPEO, cutoff=math.inf),
    "prescreening": Prescreening(surrogate=_CLOSE),
    "prescreening-lb": Prescreening(surrogate=_CLOSE, criterion="lb"),
    "ego-poi": Ego(surrogate=_FIT, criterion="poi", design="sample"),
    "ego-exi": Ego(surrogate=_FIT, criterion="exi", design="sample"),
    # The tables give it "fit", though the list after them calls it the default SAPEO.
    "sapeo-inverse": replace(_SAPEO, surrogate=replace(_FIT, transformation="inverse")),
}

PRESETS = MappingProxyType(
    {f"thesis-{name}": settings for name, settings in _VARIANTS.items()}
    | {
        f"thesis-{name}-{base}": replace(settings, base=base)
        for name, settings in _VARIANTS.items()
        for base in ("cma", "sms-emoa", "mo-cma")
    }
)
