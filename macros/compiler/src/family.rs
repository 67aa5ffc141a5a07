//! Gathers the functions of one name into a ufunc or exported helper, and compiles its instances.

use proc_macro2::Ident;

use crate::ast::{self, FunctionId, Role};
use crate::entry::{self, entry};
use crate::ir::{Callee, Constant};
use crate::leaves::leaves;
use crate::parse::name_of;
use crate::program::Program;
use crate::report::Site;
use crate::stages::{self, Named, Stages};
use crate::types::{Bindings, Scalar, Type};
use crate::valid;

pub struct Family<'a> {
    pub overloads: Vec<&'a ast::Function>,
    /// One per instance, in search order.
    pub members: Vec<Member>,
    pub rules: Vec<Rule>,
}

/// One instance; for a ufunc, one loop.
pub struct Member {
    pub generics: Vec<Type>,
    /// In the order written, parameters included.
    pub arguments: Vec<Type>,
    pub result: Type,
    /// What callers get: the result, or what a reduction's `finish` makes of it.
    pub output: Type,
    /// `None` after a mistake.
    pub compiled: Option<Compiled>,
}

impl Member {
    /// The leaves of the parameters, each under a name such as `gas.model`.
    pub fn params(&self, function: &ast::Function) -> Vec<(String, &Type)> {
        let pairs = function.arguments.iter().zip(&self.arguments);
        let mut params = Vec::new();
        for (argument, ty) in pairs.filter(|(argument, _)| argument.is_param) {
            let name = name_of(&argument.name);
            params.extend(
                leaves(ty).into_iter().map(|leaf| (format!("{name}{}", leaf.path), leaf.ty)),
            );
        }
        params
    }
}

pub struct Compiled {
    pub callee: Callee,
    /// The function that drivers call, with the parameters last.
    pub entry: Callee,
    /// By leaf of a parameter. Each value is a scalar or the parts of a complex number.
    pub defaults: Vec<Option<Vec<Constant>>>,
    pub identity: Option<Vec<Constant>>,
    /// If it is a reduction's, drivers call these and not `entry`.
    pub stages: Option<Stages>,
}

pub struct Rule {
    pub inputs: Vec<Vec<Type>>,
    /// The index of a member.
    pub target: Option<usize>,
}

impl<'a> Family<'a> {
    /// The overload that gives the name, visibility and argument names.
    pub fn first(&self) -> &'a ast::Function {
        self.overloads[0]
    }

    pub fn name(&self) -> &'a Ident {
        &self.first().name
    }

    pub fn is_ufunc(&self) -> bool {
        self.first().role == Role::Ufunc
    }

    pub fn is_reduction(&self) -> bool {
        self.first().reduction.is_some()
    }

    /// The number of arrays that a call gives.
    pub fn outputs(&self) -> usize {
        let finished = self.members.first().filter(|_| self.is_reduction());
        finished.map_or(self.first().outputs, |member| member.output.fields().len().max(1))
    }

    pub fn inputs<'m>(&self, member: &'m Member) -> Vec<&'m Type> {
        let pairs = self.first().arguments.iter().zip(&member.arguments);
        pairs.filter(|(argument, _)| argument.is_input()).map(|(_, ty)| ty).collect()
    }

    /// The parameters of a member's kernel: the leaves of those written, with their names.
    pub fn params<'m>(&self, member: &'m Member) -> Vec<(String, &'m Type)> {
        member.params(self.first())
    }

    pub fn reduce_options(&self) -> impl Iterator<Item = &'a ast::Reduce> + '_ {
        self.overloads.iter().filter_map(|overload| overload.reduce.as_ref())
    }
}

/// The invocation's ufuncs and exported helpers, in the order written.
pub fn families<'a>(program: &mut Program<'a>) -> Vec<Family<'a>> {
    let source = program.source;
    let mut groups: Vec<(String, Vec<FunctionId>)> = Vec::new();
    for (id, function) in source.functions.iter().enumerate() {
        let name = name_of(&function.name);
        match groups.iter_mut().find(|(known, _)| *known == name) {
            Some((_, ids)) => ids.push(id),
            None => groups.push((name, vec![id])),
        }
    }
    groups.into_iter().filter_map(|(_, ids)| family(program, &ids)).collect()
}

fn family<'a>(program: &mut Program<'a>, ids: &[FunctionId]) -> Option<Family<'a>> {
    let source = program.source;
    let overloads: Vec<&ast::Function> = ids.iter().map(|&id| &source.functions[id]).collect();
    valid::declarations(&overloads, source, &mut program.report);
    if overloads[0].role == Role::Local {
        return None;
    }
    let mut family = Family { overloads, members: Vec::new(), rules: Vec::new() };
    for &id in ids {
        for bindings in &source.functions[id].instances {
            let member = member(program, &family, id, bindings);
            family.members.push(member);
        }
    }
    for rule in family.overloads.iter().flat_map(|overload| &overload.rules) {
        let target =
            rule.target.as_ref().and_then(|types| route_target(program, &family, rule, types));
        family.rules.push(Rule { inputs: rule.inputs.clone(), target });
    }
    Some(family)
}

fn member(program: &mut Program, family: &Family, id: FunctionId, bindings: &Bindings) -> Member {
    let function = &program.source.functions[id];
    let (arguments, result) = program.signature(id, bindings);
    let named = Named::choose(program, function, bindings, (&arguments, &result));
    let output = match &named {
        None if function.reduction.is_some() => Type::Invalid,
        named => named.as_ref().and_then(Named::output).unwrap_or(&result).clone(),
    };
    let generics = bindings.types().cloned().collect();
    let mut member = Member { generics, arguments, result, output, compiled: None };
    let is_valid = valid::member(function, &member, &family.members, bindings, &mut program.report);
    let callee = program.instance(id, bindings, Site::from(&function.name));
    if !is_valid {
        return member;
    }
    let params =
        function.arguments.iter().zip(&member.arguments).filter(|(argument, _)| argument.is_param);
    let mut defaults = Vec::new();
    for (param, ty) in params.filter(|_| family.is_ufunc()) {
        let whole = param.default.and_then(|id| program.constant(id, bindings, Some(ty.clone())));
        defaults.extend(leaves(ty).iter().map(|leaf| leaf.of(&whole.as_ref()?.value)));
    }
    let identity = identity(program, family, function, bindings, &member.result);
    member.compiled = callee.map(|callee| {
        let stages =
            named.map(|named| stages::stages(program, (id, bindings), &member, &callee, &named));
        let passed = entry::of_body(&function.arguments, &member.arguments);
        let entry = match family.is_ufunc() && stages.is_none() {
            true => entry(program, id, Some(&callee), (&passed, &member.result), |_, all| all),
            false => callee.clone(),
        };
        Compiled { callee, entry, defaults, identity, stages }
    });
    member
}

/// An overload with no identity of its own shares the first one given.
fn identity(
    program: &mut Program,
    family: &Family,
    function: &ast::Function,
    bindings: &Bindings,
    result: &Type,
) -> Option<Vec<Constant>> {
    let identity_of = |overload: &ast::Function| overload.reduce.as_ref()?.identity;
    if let Some(own) = identity_of(function) {
        return number(program, own, bindings, result);
    }
    let (giver, shared) =
        family.overloads.iter().find_map(|other| Some((other, identity_of(other)?)))?;
    if is_written_as_complex(&program.source.constants[shared].body.value) {
        return complex_identity(program, giver, shared, result);
    }
    // The giver's variables may not exist here, or may name a part; they stand for the result.
    let as_result = giver.generics.iter().map(|name| (name.clone(), result.clone()));
    number(program, shared, &Bindings(as_result.collect()), result)
}

/// Whether `value` is of the form `Complex::…` or `Complex { … }`.
fn is_written_as_complex(value: &ast::Expr) -> bool {
    use ast::ExprKind::{Associated, Construct, Struct};
    match &value.kind {
        Associated(ty, _) | Construct(ty, ..) | Struct(ty, ..) => {
            matches!(ty.kind, ast::TypeKind::Complex(_))
        }
        _ => false,
    }
}

/// A shared identity such as `Complex::<T>::ZERO`, whose variables stand for the result's parts.
/// A real result takes its real part.
fn complex_identity(
    program: &mut Program,
    giver: &ast::Function,
    id: ast::ConstId,
    result: &Type,
) -> Option<Vec<Constant>> {
    let scalar = result.part()?;
    let part = if scalar.is_float() { scalar.held() } else { Scalar::F64 };
    let as_part = giver.generics.iter().map(|name| (name.clone(), part.into()));
    let parts = number(program, id, &Bindings(as_part.collect()), &Type::complex(part))?;
    if result.is_complex() {
        return Some(parts);
    }
    let real = Constant::from_float(scalar, parts[0].float());
    if parts[1].float() != 0.0 || (!scalar.is_float() && real.int() as f64 != parts[0].float()) {
        let message = format!("this is no `{result}`; give that overload an identity of its own");
        program.report.error(program.source.constants[id].site, message);
    }
    Some(vec![real])
}

fn number(
    program: &mut Program,
    id: ast::ConstId,
    bindings: &Bindings,
    ty: &Type,
) -> Option<Vec<Constant>> {
    let evaluated = program.constant(id, bindings, Some(ty.clone()))?;
    evaluated.value.iter().map(|part| part.constant()).collect()
}

/// The first loop that takes `types`, or takes the one type given for every input.
fn route_target(
    program: &mut Program,
    family: &Family,
    rule: &ast::Rule,
    types: &[Type],
) -> Option<usize> {
    let takes = |member: &Member| {
        let mut inputs = family.inputs(member).into_iter().map(Type::element);
        match types {
            [only] => inputs.all(|input| input == only),
            _ => inputs.eq(types),
        }
    };
    let found = family.members.iter().position(takes);
    if found.is_none() && !family.members.is_empty() {
        let types = crate::types::list(types);
        program.report.error(rule.site, format!("no loop takes `{types}`; route to a listed one"));
    }
    found
}
