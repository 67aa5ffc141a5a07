//! Gathers the functions of one name into a ufunc or exported helper, and compiles its instances.

use proc_macro2::Ident;

use crate::ast::{self, FunctionId, Role};
use crate::ir::{Callee, Constant};
use crate::parse::name_of;
use crate::program::Program;
use crate::report::Site;
use crate::types::{Bindings, Type};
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
    /// `None` after a mistake.
    pub compiled: Option<Compiled>,
}

pub struct Compiled {
    pub callee: Callee,
    /// The function that drivers call, with the parameters last.
    pub entry: Callee,
    /// By parameter. Each value is a scalar or the parts of a complex number.
    pub defaults: Vec<Option<Vec<Constant>>>,
    pub identity: Option<Vec<Constant>>,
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

    /// A member's input types or, if `is_param`, its parameter types.
    pub fn types<'m>(&self, member: &'m Member, is_param: bool) -> Vec<&'m Type> {
        let pairs = self.first().arguments.iter().zip(&member.arguments);
        pairs.filter(|(argument, _)| argument.is_param == is_param).map(|(_, ty)| ty).collect()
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
    let mut member =
        Member { generics: bindings.types().cloned().collect(), arguments, result, compiled: None };
    let is_valid = valid::member(function, &member, &family.members, bindings, &mut program.report);
    let callee = program.instance(id, bindings, Site::from(&function.name));
    if !is_valid {
        return member;
    }
    let params =
        function.arguments.iter().zip(&member.arguments).filter(|(argument, _)| argument.is_param);
    let defaults =
        params.map(|(param, ty)| number(program, param.default?, bindings, ty)).collect();
    let identity = identity(program, family, function, bindings, &member.result);
    member.compiled = callee.map(|callee| {
        let entry = program.with_params_last(id, bindings, callee.clone());
        Compiled { callee, entry, defaults, identity }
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
    // The giver's variables may not exist here, or may name a part; they stand for the result.
    let as_result = giver.generics.iter().map(|name| (name.clone(), result.clone()));
    number(program, shared, &Bindings(as_result.collect()), result)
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
        let inputs = family.types(member, false);
        match types {
            [only] => inputs.into_iter().all(|input| input == only),
            _ => inputs.into_iter().eq(types),
        }
    };
    let found = family.members.iter().position(takes);
    if found.is_none() && !family.members.is_empty() {
        let types = crate::types::list(types);
        program.report.error(rule.site, format!("no loop takes `{types}`; route to a listed one"));
    }
    found
}
