"""Random small triage scenarios."""

from hypothesis import strategies as st

from triagym.triage.scenario import load_scenario


@st.composite
def small_scenarios(draw):
    beds = st.integers(0, 3)
    hospital = st.fixed_dictionaries({"icu_beds": beds, "ward_beds": beds, "blood": st.integers(0, 9)})
    kind = st.fixed_dictionaries({"severity": st.sampled_from(["severe", "light"]), "blood": st.integers(0, 5)})
    kinds = draw(st.lists(kind, min_size=1, max_size=4))
    weight = st.sampled_from([1.0, 0.5, 0.333, 2.0, 0.0])
    return load_scenario(
        {
            "casualties": draw(st.integers(1, 6)),
            "ambulances": draw(st.integers(0, 6)),
            "hospitals": dict(zip("ABC", draw(st.lists(hospital, min_size=1, max_size=3)), strict=False)),
            "kinds": {f"k{index}": each | {"share": 1 / len(kinds)} for index, each in enumerate(kinds)},
            "rewards": {"severe": draw(weight), "light": draw(weight)},
        }
    )
