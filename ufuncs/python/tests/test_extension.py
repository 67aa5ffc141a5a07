"""A user's own extension module: the example in runtime/python/example."""

import inspect
import pickle
import re

import geodesy
import numpy as np
import pytest
from support import assert_same, run_script

import ufuncs


def test_parameters_are_keywords():
    assert geodesy.haversine(0, 0, 0, 90.0) == pytest.approx(6371 * np.pi / 2)
    assert geodesy.haversine(0, 0, 90.0, 0, radius=2) == pytest.approx(np.pi)


def test_attributes_and_pickle():
    turn = geodesy.turn
    assert (turn.nin, turn.nout, turn.identity, turn.types) == (
        2,
        1,
        0,
        ["ii->i", "ff->f", "dd->d"],
    )
    assert "full_circle=..." in turn.__doc__
    assert "The heading after a turn" in turn.__doc__
    assert pickle.loads(pickle.dumps(turn)) is turn


def test_methods_take_parameters():
    angles = np.array([300, 100, -50], "i")
    assert geodesy.turn.reduce(angles) == 350
    assert_same(geodesy.turn.accumulate(angles, full_circle=400), np.array([300, 0, 350], "i"))


def test_a_failed_assertion_is_an_assertion_error(gpu):
    message = "turn: the full circle must be positive"
    angles = np.float32([10, 20])
    with pytest.raises(AssertionError, match=message):
        geodesy.turn(angles, 5, full_circle=0)
    with pytest.raises(AssertionError, match=message):
        geodesy.turn.reduce(angles, full_circle=0)
    with pytest.raises(AssertionError, match=message):
        np.asarray(geodesy.turn(gpu(angles), 5, full_circle=0))
    geodesy.turn(angles, 5, full_circle=0, out=angles, where=False)
    assert_same(np.asarray(geodesy.turn(gpu(angles), 5)), np.float32([15, 25]))


def test_lookup_tables():
    heights, on_map = geodesy.elevation([0.5, 1.5, 9], profile=[10, 20])
    assert (heights.tolist(), on_map.tolist()) == ([10, 20, 20], [True, True, False])
    with pytest.raises(TypeError, match="profile"):
        geodesy.elevation([0.5])


GRID = {"matrix": [[0, 2], [3, 0]], "origin": (10, 20), "unit": "Foot"}


def test_a_struct_is_a_dict(gpu):
    expected = (14 * 0.3048, 23 * 0.3048)
    assert geodesy.locate(1, 2, grid=GRID) == expected
    assert geodesy.locate(1, 2, grid=GRID | {"matrix": np.array(GRID["matrix"])}) == expected
    east, north = geodesy.locate(gpu(np.ones(3)), 2, grid=GRID)
    assert (float(east[2]), float(north[2])) == expected


def test_fields_that_are_left_out_keep_their_default():
    assert geodesy.locate(1, 2) == geodesy.locate(1, 2, grid=None) == (1, 2)
    assert geodesy.locate(1, 2, grid={"origin": [5, 5]}) == (6, 7)


def test_a_struct_is_one_keyword():
    assert "*, grid=..., where" in geodesy.locate.__doc__
    assert list(inspect.signature(geodesy.locate).parameters)[3:5] == ["grid", "where"]
    with pytest.raises(TypeError, match="unexpected keyword"):
        geodesy.locate(1, 2, **{"grid.unit": 1})


@pytest.mark.parametrize(
    ("grid", "error", "message"),
    [
        (3, TypeError, "a dict of 'matrix', 'origin', 'unit' for 'grid', not int"),
        ({"units": "Foot"}, TypeError, "no key 'units' in 'grid'; there are 'matrix'"),
        ({"unit": "Yard"}, ValueError, "'grid.unit' must be one of 'Metre', 'Foot', not 'Yard'"),
        ({"unit": 1}, TypeError, "one of 'Metre', 'Foot' for 'grid.unit', not int"),
        ({"origin": 0}, TypeError, "a sequence of 2 for 'grid.origin', not int"),
        ({"origin": (0, "1")}, TypeError, "a number for 'grid.origin.1', not str"),
        ({"origin": (0, [1, 2])}, TypeError, "`grid.origin.1` must be one number"),
        ({"matrix": [[1, 0], [1]]}, ValueError, "'grid.matrix[1]' must have length 2, not 1"),
    ],
)
def test_a_wrong_part_is_named(grid, error, message):
    with pytest.raises(error, match=re.escape(message)):
        geodesy.locate(1, 2, grid=grid)


def test_it_shares_the_packages_runtime_and_gpu(gpu):
    assert type(geodesy.haversine) is ufuncs.Ufunc
    x = np.linspace(-80, 80, 1001, dtype="f")
    on_gpu = geodesy.haversine(gpu(x), 10, 20, gpu(x)[::-1], radius=3)
    assert type(on_gpu) is ufuncs.DeviceArray
    assert_same(np.asarray(on_gpu), geodesy.haversine(x, 10, 20, x[::-1], radius=3))
    heights, _ = geodesy.elevation(gpu(x), profile=gpu(x))
    assert_same(np.asarray(heights), geodesy.elevation(x, profile=x)[0])


def test_it_runs_without_the_package():
    printed = run_script("""
        import pickle, sys
        sys.modules["ufuncs"] = None
        from geodesy import turn
        print(pickle.loads(pickle.dumps(turn))([350.0, 10.0], 20))
    """)
    assert printed == "[10. 30.]"


def test_another_version_of_the_package_is_refused_clearly(gpu):
    printed = run_script("""
        import ufuncs
        ufuncs._native.__version__ = "99.0.0"
        from geodesy import turn
        try:
            turn(ufuncs.asarray([1.0], device="gpu"), turn(1.0, 2.0))
        except TypeError as error:
            print(error)
    """)
    assert "turn cannot take a device array" in printed
    assert "version 99.0.0" in printed


def test_core_dimensions(gpu):
    assert geodesy.direction.signature == "(),()->(3)"
    expected = [[0, 1, 0], [0, 0, 1]]
    for move in (np.asarray, gpu):
        found = geodesy.direction(move(np.array([0.0, 90.0])), 90)
        np.testing.assert_allclose(np.asarray(found), expected, atol=1e-15)


def test_a_reduction(gpu):
    heights = np.float32([[5, 2, 2], [1, 7, 0]])
    for move in (np.asarray, gpu):
        mask = move(np.array([True, True, False]))
        place, height = geodesy.lowest(move(heights), axis=1, where=mask, datum=0.5)
        assert_same(np.asarray(place), np.uint32([1, 0]))
        assert_same(np.asarray(height), np.float32([1.5, 0.5]))
    assert geodesy.lowest(heights) == (5, 0)
    assert pickle.loads(pickle.dumps(geodesy.lowest)) is geodesy.lowest
