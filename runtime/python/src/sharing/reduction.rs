//! The stages of a `#[reduction]` in plain Python values.

use pyo3::prelude::*;
use ufunc_runtime::__private::table;
use ufunc_runtime::DType;

use super::{Description, Number, leak_each};

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Reduction {
    axis: Option<isize>,
    stages: Vec<Stages>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Stages {
    index: Option<usize>,
    forwarded: Vec<Option<usize>>,
    map: Option<Stage>,
    combine: Stage,
    finish: Option<Stage>,
    identity: Option<Vec<Number>>,
}

type Stage = (Description, Vec<usize>);

impl Reduction {
    pub fn of(reduction: &table::Reduction) -> Reduction {
        let stage =
            |one: &table::Stage| (Description::of_table(&one.definition), one.params.into());
        let stages = reduction.stages.iter().map(|one| Stages {
            index: one.index.map(|dtype| dtype as usize),
            forwarded: one.forwarded.into(),
            map: one.map.as_ref().map(stage),
            combine: stage(&one.combine),
            finish: one.finish.as_ref().map(stage),
            identity: one.identity.map(|state| state.iter().copied().map(Number::of).collect()),
        });
        Reduction { axis: reduction.axis, stages: stages.collect() }
    }

    pub fn rebuild(self) -> table::Reduction {
        let stage = |(description, params): Stage| table::Stage {
            definition: description.rebuild(),
            params: params.leak(),
        };
        let stages = leak_each(self.stages, |one| table::Stages {
            index: one.index.map(|position| DType::ALL[position]),
            forwarded: one.forwarded.leak(),
            map: one.map.map(stage),
            combine: stage(one.combine),
            finish: one.finish.map(stage),
            identity: one.identity.map(|state| leak_each(state, Number::rebuild)),
        });
        table::Reduction { axis: self.axis, stages }
    }
}
