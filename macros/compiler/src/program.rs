//! Compiles an invocation's function instances, constants and types, each once and on demand.

use std::collections::HashMap;

use crate::ast::{ConstId, FunctionId, Invocation, Role, TypeExpr, TypeId, TypeKind, TypeMeaning};
use crate::export::{Evaluated, Export};
use crate::facts::{self, Cause, Facts};
use crate::ir::{self, Callee, Owner};
use crate::parse::name_of;
use crate::report::{Report, Site};
use crate::types::{Bindings, Names, Scalar, Template, Type, symbol};
use crate::{check, limits, lower};

/// A function with its generics bound.
pub struct Instance {
    pub function: FunctionId,
    pub callee: Callee,
    pub code: ir::Code,
    /// Where it meets the obstacle that its facts name.
    obstacle_site: Option<Site>,
}

/// What an invocation's types and shared constants stand for.
pub struct Declared {
    /// By [`TypeId`].
    pub templates: Vec<Template>,
    /// The type is invalid after a mistake.
    pub constants: Vec<(ConstId, Evaluated)>,
}

pub struct Program<'a> {
    pub source: &'a Invocation,
    /// What each import is.
    pub imported: &'a [Export],
    pub report: Report,
    /// Callees come before their callers.
    pub instances: Vec<Instance>,
    compiled: HashMap<(FunctionId, Bindings), Option<Callee>>,
    evaluated: HashMap<(ConstId, Bindings, Option<Type>), Option<Evaluated>>,
    templates: HashMap<TypeId, Template>,
    open_types: Vec<TypeId>,
    open_functions: Vec<(FunctionId, Bindings)>,
    open_constants: Vec<ConstId>,
}

impl<'a> Program<'a> {
    pub fn new(source: &'a Invocation, imported: &'a [Export], report: Report) -> Self {
        Program {
            source,
            imported,
            report,
            instances: Vec::new(),
            compiled: HashMap::new(),
            evaluated: HashMap::new(),
            templates: HashMap::new(),
            open_types: Vec::new(),
            open_functions: Vec::new(),
            open_constants: Vec::new(),
        }
    }

    /// Checks the items that need no type arguments, whether or not anything uses them.
    pub fn check_concrete_items(&mut self) {
        for (id, item) in self.source.constants.iter().enumerate() {
            if item.ty.is_some() && !item.is_generic {
                self.constant(id, &Bindings::default(), None);
            }
        }
        for (id, function) in self.source.functions.iter().enumerate() {
            if function.role == Role::Local && function.generics.is_empty() {
                self.instance(id, &Bindings::default(), Site::from(&function.name));
            }
        }
    }

    pub fn declared(&mut self) -> Declared {
        let shared =
            self.source.constants.iter().enumerate().filter(|(_, item)| item.shared.is_some());
        let evaluate = |(id, _)| {
            let evaluated = self.constant(id, &Bindings::default(), None);
            (id, evaluated.unwrap_or(Evaluated { ty: Type::Invalid, value: Vec::new() }))
        };
        let constants = shared.map(evaluate).collect();
        Declared {
            templates: (0..self.source.types.len()).map(|id| self.template(id)).collect(),
            constants,
        }
    }

    /// The argument and result types of an instance.
    pub fn signature(&mut self, id: FunctionId, bindings: &Bindings) -> (Vec<Type>, Type) {
        let function = &self.source.functions[id];
        let mut resolve = |ty| self.resolve(ty, bindings, &mut || Type::Invalid);
        (
            function.arguments.iter().map(|argument| resolve(&argument.ty)).collect(),
            resolve(&function.result),
        )
    }

    /// The type that `ty` denotes; `hole` gives the type of each `_`.
    pub fn resolve(
        &mut self,
        ty: &TypeExpr,
        bindings: &Bindings,
        hole: &mut dyn FnMut() -> Type,
    ) -> Type {
        let mut inner = |ty: &TypeExpr| self.resolve(ty, bindings, hole);
        match &ty.kind {
            TypeKind::Known(known) => known.clone(),
            TypeKind::Generic(name) => bindings.get(name).cloned().unwrap_or(Type::Invalid),
            TypeKind::Named(id, arguments) => {
                let arguments: Vec<Type> = arguments.iter().map(inner).collect();
                let named = self.template(*id).instantiate(&arguments);
                // Each level of nesting can double a type.
                if named.size() > limits::TYPE_SIZE {
                    self.report.error(ty.site, check::too_large());
                    return Type::Invalid;
                }
                if named.contains(&|inner| *inner == Type::Invalid) { Type::Invalid } else { named }
            }
            TypeKind::Complex(part) => Type::complex(inner(part)),
            TypeKind::Tuple(fields) => Type::Tuple(fields.iter().map(inner).collect()),
            TypeKind::Array(element, length) => {
                Type::Array(inner(element).into(), inner(length).into())
            }
            TypeKind::Table(element) => Type::Table(inner(element).into()),
            TypeKind::Length(id) => self.length(*id, bindings).map_or(Type::Invalid, Type::Length),
            TypeKind::Inferred => hole(),
        }
    }

    /// What a struct, enum or alias stands for.
    pub fn template(&mut self, id: TypeId) -> Template {
        if let Some(known) = self.templates.get(&id) {
            return known.clone();
        }
        let item = &self.source.types[id];
        let template = |ty| Template { generics: item.generics.clone(), ty };
        if self.open_types.contains(&id) {
            self.report.error(item.site, "this type contains itself; kernels have no pointers");
            return template(Type::Invalid);
        }
        if self.open_types.len() == limits::NESTING {
            let limit = limits::NESTING;
            self.report.error(item.site, format!("types nest over {limit} deep; merge some"));
            return template(Type::Invalid);
        }
        self.open_types.push(id);
        let variables =
            item.generics.iter().map(|name| (name.clone(), Type::Variable(name.clone())));
        let bindings = Bindings(variables.collect());
        let mut resolve = |ty| self.resolve(ty, &bindings, &mut || Type::Invalid);
        let ty = match &item.meaning {
            TypeMeaning::Known(ty) => ty.clone(),
            TypeMeaning::Alias(ty) => resolve(ty),
            TypeMeaning::Struct(fields) => {
                let names = Names {
                    name: item.name.clone(),
                    fields: fields.iter().map(|(name, _)| name.clone()).collect(),
                };
                let fields = fields.iter().map(|(_, ty)| resolve(ty)).collect();
                Type::Struct(names.into(), bindings.types().cloned().collect(), fields)
            }
        };
        self.open_types.pop();
        let is_valid = !ty.contains(&|inner| *inner == Type::Invalid)
            && crate::valid::type_item(item, &ty, &mut self.report);
        let template = template(if is_valid { ty } else { Type::Invalid });
        self.templates.insert(id, template.clone());
        template
    }

    fn length(&mut self, id: ConstId, bindings: &Bindings) -> Option<u32> {
        let site = self.source.constants[id].site;
        // A call's signature is read before its types are inferred.
        let is_open = |ty: &Type| ty.contains(&|inner| matches!(inner, Type::Unknown(_)));
        let known = Bindings(bindings.0.iter().filter(|(_, ty)| !is_open(ty)).cloned().collect());
        let evaluated = self.constant(id, &known, Some(Scalar::Usize.into()));
        if evaluated.is_none() && known != *bindings {
            let message = "this length cannot depend on an inferred type; take `const N: usize`";
            self.report.error(site, message);
        }
        let value = evaluated?.value;
        let length = value.first()?.constant()?.bits as u32;
        if !(1..=limits::SCALARS).contains(&length) {
            let limit = limits::SCALARS;
            self.report.error(site, format!("an array has 1 to {limit} elements, not {length}"));
            return None;
        }
        Some(length)
    }

    /// Evaluates a constant; `expected` is the type of one that declares none.
    pub fn constant(
        &mut self,
        id: ConstId,
        bindings: &Bindings,
        expected: Option<Type>,
    ) -> Option<Evaluated> {
        let item = &self.source.constants[id];
        if let Some(imported) = &item.imported {
            return Some(imported.clone()).filter(|imported| imported.ty != Type::Invalid);
        }
        let is_generic = item.is_generic || item.ty.is_none();
        let key = (id, if is_generic { bindings.clone() } else { Bindings::default() }, expected);
        if let Some(known) = self.evaluated.get(&key) {
            return known.clone();
        }
        if self.open_constants.contains(&id) {
            self.report.error(item.site, "this constant depends on itself; give it a value");
            return None;
        }
        if self.open_constants.len() == limits::NESTING {
            let limit = limits::NESTING;
            self.report.error(item.site, format!("constants nest over {limit} deep; merge some"));
            return None;
        }
        self.open_constants.push(id);
        let declared = item.ty.as_ref().map(|ty| self.resolve(ty, &key.1, &mut || Type::Invalid));
        let ty = declared.or(key.2.clone()).unwrap_or(Type::Invalid);
        let evaluated = check::constant(self, &item.body, &key.1, &ty)
            .and_then(|typed| lower::constant(&mut self.report, &item.body, &typed, &key.1))
            .map(|value| Evaluated { ty, value });
        self.open_constants.pop();
        self.evaluated.insert(key, evaluated.clone());
        evaluated
    }

    /// Compiles an instance that is called at `site`.
    pub fn instance(&mut self, id: FunctionId, bindings: &Bindings, site: Site) -> Option<Callee> {
        let key = (id, bindings.clone());
        if let Some(known) = self.compiled.get(&key) {
            return known.clone();
        }
        let function = &self.source.functions[id];
        let is_local = function.role == Role::Local;
        // A local helper has no list of instances, so calling itself with new types might never end.
        if self.open_functions.iter().any(|open| open.0 == id && (is_local || *open == key)) {
            self.report.error(site, "a kernel cannot be recursive; write a loop instead");
            return None;
        }
        if self.open_functions.len() == limits::NESTING {
            self.report
                .error(site, format!("calls nest over {} deep; merge helpers", limits::NESTING));
            return None;
        }
        // A 16-bit float instance usually has the code of the `f32` one, which must own the symbol.
        let widened = bindings.map(Type::held);
        let is_open = self.open_functions.contains(&(id, widened.clone()));
        if widened != *bindings && function.instances.contains(&widened) && !is_open {
            self.instance(id, &widened, site);
        }
        self.open_functions.push(key.clone());
        let callee = self.compile(id, bindings, is_local || widened != *bindings);
        self.open_functions.pop();
        self.compiled.insert(key, callee.clone());
        callee
    }

    fn compile(&mut self, id: FunctionId, bindings: &Bindings, may_share: bool) -> Option<Callee> {
        let function = &self.source.functions[id];
        let (arguments, result) = self.signature(id, bindings);
        let typed = check::function(self, function, bindings, &arguments, &result)?;
        let (code, sites) =
            lower::function(&mut self.report, function, &typed, bindings, &arguments, &result)?;
        let is_twin = |other: &&Instance| other.function == id && other.code == code;
        if let Some(twin) = self.instances.iter().filter(|_| may_share).find(is_twin) {
            return Some(twin.callee.clone());
        }
        let symbol = (function.role != Role::Local).then(|| symbol(&arguments, &result));
        Some(self.add(id, symbol, code, &sites))
    }

    /// Adds an instance, which is exported if it has a `symbol`. `sites` go with its values.
    fn add(
        &mut self,
        id: FunctionId,
        symbol: Option<String>,
        code: ir::Code,
        sites: &[Site],
    ) -> Callee {
        let function = &self.source.functions[id];
        let (facts, cause) = Facts::of(&code, function.role == Role::Ufunc);
        let obstacle_site = cause.and_then(|cause| self.site_of(cause, &code, sites));
        let name = name_of(&function.name);
        if let Some(obstacle) =
            facts.obstacle.filter(|_| function.must_vectorize && !sites.is_empty())
        {
            let message = format!("`{name}` does not vectorise: {}", facts::explain(obstacle));
            self.report.error(obstacle_site.unwrap_or(Site::from(&function.name)), message);
        }
        let callee = match symbol {
            Some(symbol) => Callee { owner: Owner::Exported(id), symbol, facts },
            None => Callee {
                owner: Owner::Local,
                symbol: format!("{name}_{}", self.instances.len()),
                facts,
            },
        };
        self.instances.push(Instance { function: id, callee: callee.clone(), code, obstacle_site });
        callee
    }

    /// An obstacle in a callee of this invocation is shown there, and one in an import at the call.
    fn site_of(&self, cause: Cause, code: &ir::Code, sites: &[Site]) -> Option<Site> {
        match cause {
            Cause::Value(value) => sites.get(value).copied(),
            Cause::Call(callee, result) => {
                let own = self.instances.iter().find(|own| own.callee == code.callees[callee]);
                own.and_then(|own| own.obstacle_site).or_else(|| sites.get(result?).copied())
            }
            Cause::Signature => None,
        }
    }

    /// An instance that has `code`, which is added to those of the function `id` if there is none.
    pub fn intern(&mut self, id: FunctionId, code: ir::Code) -> Callee {
        if let Some(twin) = self.instances.iter().find(|instance| instance.code == code) {
            return twin.callee.clone();
        }
        self.add(id, None, code, &[])
    }

    /// The first instance that has the code of `callee`, unless that is imported.
    pub fn first_like(&self, callee: &Callee) -> Option<&Instance> {
        let own = self.instances.iter().find(|instance| instance.callee == *callee)?;
        self.instances.iter().find(|instance| instance.code == own.code)
    }
}
