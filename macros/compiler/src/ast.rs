//! An invocation after parsing: only supported syntax, with locals and constants resolved.

use proc_macro2::Ident;

use crate::export::Evaluated;
use crate::report::Site;
use crate::types::{Bindings, Scalar, Type};

#[derive(Default)]
pub struct Invocation {
    pub functions: Vec<Function>,
    /// `const` items, and the constant expressions in types and attributes.
    pub constants: Vec<ConstItem>,
    pub types: Vec<TypeItem>,
    pub imports: Vec<Import>,
    /// The names that the patterns of all bodies bind.
    pub variables: Vec<Variable>,
}

pub type FunctionId = usize;
pub type ConstId = usize;
pub type TypeId = usize;
pub type LocalId = usize;
pub type ExprId = usize;

/// How a local is declared and used.
#[derive(Clone)]
pub struct Variable {
    pub name: Ident,
    pub mutability: Option<syn::Token![mut]>,
    /// Whether it is also a field's name, as in `Complex { re, im }`.
    pub is_shorthand: bool,
    /// Whether its `let` gives it no value.
    pub is_deferred: bool,
    /// The lint attributes around it, outermost first.
    pub levels: Vec<proc_macro2::TokenStream>,
    pub is_read: bool,
    pub is_assigned: bool,
}

/// A struct, enum or alias.
pub struct TypeItem {
    pub name: String,
    pub site: Site,
    pub generics: Vec<String>,
    pub meaning: TypeMeaning,
    /// Absent for an import.
    pub syntax: Option<syn::Item>,
}

pub enum TypeMeaning {
    Struct(Vec<(String, TypeExpr)>),
    Alias(TypeExpr),
    /// An enum, or an imported type with a [`Type::Variable`] for each generic.
    Known(Type),
}

/// An item of another invocation.
pub struct Import {
    pub name: String,
    pub path: syn::Path,
}

pub struct Function {
    pub name: Ident,
    pub visibility: syn::Visibility,
    pub docs: Vec<syn::Attribute>,
    pub role: Role,
    pub generics: Vec<String>,
    /// The listed values of `generics`. Empty for a local helper.
    pub instances: Vec<Bindings>,
    pub arguments: Vec<Argument>,
    /// Which of the invocation's variables its arguments declare.
    pub argument_variables: std::ops::Range<usize>,
    pub result: TypeExpr,
    /// How many fields the result has if it is a tuple, and otherwise 1.
    pub outputs: usize,
    pub body: Body,
    pub flush_safe: bool,
    /// Whether it is marked `#[vectorize]`.
    pub must_vectorize: bool,
    pub rules: Vec<Rule>,
    pub reduce: Option<Reduce>,
    pub reduction: Option<Reduction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ufunc,
    Helper,
    Local,
}

pub struct Argument {
    pub name: Ident,
    pub pattern: Pattern,
    pub ty: TypeExpr,
    pub is_param: bool,
    /// Whether it is a reduction's `#[index]`.
    pub is_index: bool,
    pub default: Option<ConstId>,
}

impl Argument {
    /// Whether callers pass an array for it.
    pub fn is_input(&self) -> bool {
        !self.is_param && !self.is_index
    }
}

/// `#[reject]`, or `#[route]` if it has a target.
pub struct Rule {
    pub site: Site,
    pub inputs: Vec<Vec<Type>>,
    pub target: Option<Vec<Type>>,
}

pub struct Reduce {
    pub site: Site,
    pub identity: Option<ConstId>,
    pub reorderable: bool,
    pub widen: bool,
}

/// `#[reduction(…)]`.
pub struct Reduction {
    pub site: Site,
    /// Absent after a mistake.
    pub combine: Option<Ident>,
    pub finish: Option<Ident>,
    pub identity: Option<ConstId>,
    pub axis: Option<isize>,
}

pub struct ConstItem {
    pub site: Site,
    /// Absent where the context gives the type.
    pub ty: Option<TypeExpr>,
    /// Whether it stands inside a generic function.
    pub is_generic: bool,
    pub body: Body,
    /// The value of an import, whose `body` means nothing.
    pub imported: Option<Evaluated>,
    /// The item, if it has a visibility and so exists outside the invocation too.
    pub shared: Option<syn::ItemConst>,
}

#[derive(Clone)]
pub struct TypeExpr {
    pub site: Site,
    pub kind: TypeKind,
}

#[derive(Clone)]
pub enum TypeKind {
    Known(Type),
    Generic(String),
    Named(TypeId, Vec<TypeExpr>),
    Complex(Box<TypeExpr>),
    Tuple(Vec<TypeExpr>),
    Array(Box<TypeExpr>, Box<TypeExpr>),
    Length(ConstId),
    Table(Box<TypeExpr>),
    Inferred,
}

pub struct Body {
    pub value: Expr,
    pub expr_count: usize,
    pub local_count: usize,
}

pub struct Expr {
    pub id: ExprId,
    pub site: Site,
    pub kind: ExprKind,
}

pub enum ExprKind {
    Bool(bool),
    Number(Number),
    Local(LocalId),
    Const(ConstId),
    /// A const generic parameter.
    Length(String),
    /// `T::PI`, or a variant of an enum.
    Associated(TypeExpr, Ident),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, TypeExpr),
    /// `Type { name: value, ..base }`, or `Type(value)`.
    Struct(TypeExpr, Vec<Named<Expr>>, Option<Box<Expr>>),
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Neg(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `place = value`, or `place += value` and its kin.
    Assign(Option<Operator>, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, TypeExpr),
    Call(Ident, Vec<TypeExpr>, Vec<Expr>),
    /// `Complex::new(…)`, `T::from_bits(…)`.
    Construct(TypeExpr, Ident, Vec<Expr>),
    /// The receiver is the first argument.
    Method(Ident, Vec<Expr>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    If {
        condition: Box<Expr>,
        is_rare: bool,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Match(Box<Expr>, Vec<Arm>),
    While(Box<Expr>, Box<Expr>),
    Loop(Box<Expr>),
    For(Box<For>),
    /// `'label: { … }`.
    Labeled(Box<Expr>),
    Break(Target, Option<Box<Expr>>),
    Continue(Target),
    Return(Option<Box<Expr>>),
    /// `assert!(condition, "text")`.
    Assert(Box<Expr>, String),
    /// What `let x;` starts with.
    Unset,
    /// Stands in after a reported mistake.
    Invalid,
}

/// A numeric literal, with a leading minus folded in.
pub struct Number {
    pub digits: String,
    pub is_float: bool,
    pub suffix: Option<Scalar>,
}

/// The loop or labelled block that a jump leaves: how many others of its body are around it.
pub type Target = usize;

/// A field of a struct literal or pattern.
pub struct Named<T> {
    pub site: Site,
    pub name: String,
    pub value: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

pub enum Statement {
    Let(Pattern, Option<TypeExpr>, Expr),
    /// The flag is set if no semicolon discards the value.
    Expr(Expr, bool),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

pub struct For {
    pub pattern: Pattern,
    pub source: Source,
    pub adaptors: Vec<Adaptor>,
    pub is_enumerated: bool,
    pub body: Expr,
    /// Whether the body has a `break` or `continue` that leaves it.
    pub has_jumps: bool,
}

pub enum Source {
    Range { start: Expr, end: Expr, is_inclusive: bool },
    Elements(Expr),
}

pub enum Adaptor {
    Rev,
    StepBy(Expr),
}

pub struct Pattern {
    pub site: Site,
    pub kind: PatternKind,
}

pub enum PatternKind {
    Any,
    /// The alternatives of an `Or` bind the same locals.
    Bind {
        local: LocalId,
        is_mutable: bool,
        inner: Option<Box<Pattern>>,
    },
    Tuple(Vec<Pattern>),
    Array(Vec<Pattern>),
    Struct {
        ty: TypeExpr,
        fields: Vec<Named<Pattern>>,
        has_rest: bool,
    },
    Or(Vec<Pattern>),
    Value(Expr),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        is_inclusive: bool,
    },
}

impl Pattern {
    pub fn children(&self) -> Vec<&Pattern> {
        match &self.kind {
            PatternKind::Tuple(all) | PatternKind::Array(all) | PatternKind::Or(all) => {
                all.iter().collect()
            }
            PatternKind::Struct { fields, .. } => fields.iter().map(|field| &field.value).collect(),
            PatternKind::Bind { inner, .. } => inner.as_deref().into_iter().collect(),
            PatternKind::Any | PatternKind::Value(_) | PatternKind::Range { .. } => Vec::new(),
        }
    }

    /// The locals that it binds, some perhaps several times.
    pub fn locals(&self) -> Vec<LocalId> {
        let mut locals: Vec<LocalId> =
            self.children().into_iter().flat_map(Pattern::locals).collect();
        if let PatternKind::Bind { local, .. } = self.kind {
            locals.push(local);
        }
        locals
    }

    /// Whether a local's value depends on which alternative matches.
    pub fn binds_in_alternatives(&self) -> bool {
        match self.kind {
            PatternKind::Or(_) => !self.locals().is_empty(),
            _ => self.children().into_iter().any(Pattern::binds_in_alternatives),
        }
    }
}
