//! The types of the body language.

use std::fmt;
use std::rc::Rc;

pub use ufunc_ir::Scalar;
use ufunc_ir::Scalar::{F32, F64, I32, Usize};
use ufunc_ir::{Shape, Slot};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Complex(Box<Type>),
    Tuple(Vec<Type>),
    /// A struct, with its generic arguments and then the types of its fields.
    Struct(Rc<Names>, Vec<Type>, Vec<Type>),
    /// Held as its discriminant, an `i32`.
    Enum(Rc<Enum>),
    /// An element type and a [`Type::Length`].
    Array(Box<Type>, Box<Type>),
    /// An array's length. As a type, it is inferred like any other.
    Length(u32),
    /// A run-time lookup table, `&[T]`.
    Table(Box<Type>),
    /// A generic parameter, inside a [`Template`].
    Variable(String),
    /// Not inferred yet.
    Unknown(usize),
    /// Stands in after a reported mistake, and agrees with everything.
    Invalid,
}

/// The names of a struct and of its fields. Those of a tuple struct are `0`, `1`….
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Names {
    pub name: String,
    pub fields: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Enum {
    pub name: String,
    /// Each with its discriminant. There is at least one.
    pub variants: Vec<(String, i32)>,
}

/// What the name of a struct, enum or alias stands for.
#[derive(Clone)]
pub struct Template {
    pub generics: Vec<String>,
    pub ty: Type,
}

impl Template {
    pub fn instantiate(&self, arguments: &[Type]) -> Type {
        self.ty.map(&|ty| match ty {
            Type::Variable(name) => {
                let at = self.generics.iter().position(|generic| generic == name);
                at.and_then(|at| arguments.get(at)).cloned().unwrap_or(Type::Invalid)
            }
            other => other.clone(),
        })
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type::Scalar(scalar)
    }
}

impl Type {
    pub const UNIT: Type = Type::Tuple(Vec::new());

    pub fn complex(part: impl Into<Type>) -> Type {
        Type::Complex(Box::new(part.into()))
    }

    pub fn array(element: Type, length: u32) -> Type {
        Type::Array(Box::new(element), Box::new(Type::Length(length)))
    }

    /// The dtypes in a group such as `float`.
    pub fn group(name: &str) -> Option<Vec<Type>> {
        let scalars = |keep: fn(Scalar) -> bool| {
            let kept = Scalar::ALL.into_iter().filter(move |&s| s != Usize && keep(s));
            kept.map(Type::from).collect::<Vec<_>>()
        };
        let complex = vec![Type::complex(F32), Type::complex(F64)];
        Some(match name {
            "int" => scalars(Scalar::is_integer),
            "sint" => scalars(Scalar::is_signed),
            "uint" => scalars(Scalar::is_unsigned),
            "float" => scalars(Scalar::is_float),
            "complex" => complex,
            "all" => [scalars(|_| true), complex].concat(),
            _ => return None,
        })
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// A scalar itself, or the type of a complex number's parts.
    pub fn part(&self) -> Option<Scalar> {
        match self {
            Type::Complex(part) => part.scalar(),
            other => other.scalar(),
        }
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Type::Complex(_))
    }

    /// Whether arrays can have this element type.
    pub fn is_dtype(&self) -> bool {
        self.part().is_some_and(|part| part != Usize)
    }

    /// What is inside all the arrays that this type nests; any other type itself.
    pub fn element(&self) -> &Type {
        if let Type::Array(element, _) = self { element.element() } else { self }
    }

    /// The lengths of the arrays around its [`element`](Self::element), outermost first.
    pub fn core(&self) -> Vec<usize> {
        let Type::Array(element, _) = self else { return Vec::new() };
        [vec![self.length().unwrap_or(0) as usize], element.core()].concat()
    }

    /// The fields of a tuple; any other type is its own only field.
    pub fn fields(&self) -> &[Type] {
        match self {
            Type::Tuple(fields) => fields,
            other => std::slice::from_ref(other),
        }
    }

    /// The names and types of what `.name` can select.
    pub fn members(&self) -> Vec<(String, &Type)> {
        match self {
            Type::Complex(part) => vec![("re".into(), part), ("im".into(), part)],
            Type::Tuple(fields) => (0..).map(|at: usize| at.to_string()).zip(fields).collect(),
            Type::Struct(names, _, fields) => names.fields.iter().cloned().zip(fields).collect(),
            _ => Vec::new(),
        }
    }

    /// The position and type of a member.
    pub fn member(&self, name: &str) -> Option<(usize, &Type)> {
        let mut members = self.members().into_iter().enumerate();
        members.find_map(|(at, (known, ty))| (known == name).then_some((at, ty)))
    }

    /// Whether a parameter of this type is passed as its leaves.
    pub fn is_group(&self) -> bool {
        matches!(self, Type::Tuple(_) | Type::Struct(..) | Type::Enum(_) | Type::Array(..))
    }

    /// Whether two types differ at most in their children.
    pub fn is_like(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Struct(ours, ..), Type::Struct(theirs, ..)) if ours != theirs => false,
            _ => match self.children().len() {
                0 => self == other,
                count => {
                    std::mem::discriminant(self) == std::mem::discriminant(other)
                        && count == other.children().len()
                }
            },
        }
    }

    /// An inferred array's length.
    pub fn length(&self) -> Option<u32> {
        match self {
            Type::Array(_, length) => length.length(),
            Type::Length(length) => Some(*length),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Type> {
        match self {
            Type::Complex(inner) | Type::Table(inner) => vec![inner],
            Type::Array(element, length) => vec![element, length],
            Type::Tuple(fields) => fields.iter().collect(),
            Type::Struct(_, arguments, fields) => arguments.iter().chain(fields).collect(),
            _ => Vec::new(),
        }
    }

    /// The number of types in this one's tree.
    pub fn size(&self) -> usize {
        1 + self.children().into_iter().map(Type::size).sum::<usize>()
    }

    /// Whether `test` holds for this type or for one inside it.
    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    /// This type with each innermost one replaced.
    pub fn map(&self, replace: &impl Fn(&Type) -> Type) -> Type {
        let boxed = |inner: &Type| Box::new(inner.map(replace));
        match self {
            Type::Complex(part) => Type::Complex(boxed(part)),
            Type::Table(element) => Type::Table(boxed(element)),
            Type::Array(element, length) => Type::Array(boxed(element), boxed(length)),
            Type::Tuple(fields) => Type::Tuple(fields.iter().map(|f| f.map(replace)).collect()),
            Type::Struct(names, arguments, fields) => {
                let each = |all: &[Type]| all.iter().map(|ty| ty.map(replace)).collect();
                Type::Struct(names.clone(), each(arguments), each(fields))
            }
            innermost => replace(innermost),
        }
    }

    /// This type as generated code holds it.
    pub fn held(&self) -> Type {
        self.map(&|ty| ty.scalar().map_or_else(|| ty.clone(), |scalar| scalar.held().into()))
    }

    /// The slots that a value of this type flattens into.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Type::Scalar(scalar) => vec![Slot::one(scalar.held())],
            Type::Complex(part) => part.slots().repeat(2),
            Type::Enum(_) => vec![Slot::one(I32)],
            Type::Tuple(fields) | Type::Struct(_, _, fields) => {
                fields.iter().flat_map(Type::slots).collect()
            }
            Type::Table(element) => {
                let table = |part: Scalar| Slot { scalar: part.held(), shape: Shape::Table };
                element.part().map(table).into_iter().collect()
            }
            Type::Array(element, _) => {
                let length = self.length().unwrap_or(1);
                let repeat = |slot: Slot| Slot {
                    shape: Shape::Array(slot.count().saturating_mul(length)),
                    ..slot
                };
                element.slots().into_iter().map(repeat).collect()
            }
            Type::Length(_) | Type::Variable(_) | Type::Unknown(_) | Type::Invalid => Vec::new(),
        }
    }

    /// A spelling fit for identifiers.
    fn mangled(&self) -> String {
        let inner = || self.children().iter().map(|ty| format!("_{}", ty.mangled())).collect();
        let tagged = |tag: &str, inner: String| format!("{tag}{inner}");
        match self {
            Type::Complex(_) => format!("c{}", self.part().map_or(0, |part| 2 * part.bits())),
            Type::Tuple(fields) => tagged(&format!("t{}", fields.len()), inner()),
            Type::Struct(names, ..) => tagged(&names.name, inner()),
            Type::Array(..) => tagged("array", inner()),
            Type::Table(_) => tagged("table", inner()),
            other => other.to_string(),
        }
    }
}

/// The suffix of the items generated for an exported function of this signature.
pub fn symbol(arguments: &[Type], result: &Type) -> String {
    let arguments: String = arguments.iter().map(|ty| ty.mangled() + "_").collect();
    format!("{arguments}to_{}", result.mangled())
}

/// Types as a comma-separated list.
pub fn list<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => write!(formatter, "{scalar}"),
            Type::Complex(part) => write!(formatter, "Complex<{part}>"),
            Type::Tuple(fields) if fields.len() == 1 => write!(formatter, "({},)", fields[0]),
            Type::Tuple(fields) => write!(formatter, "({})", list(fields)),
            Type::Struct(names, arguments, _) if arguments.is_empty() => {
                formatter.write_str(&names.name)
            }
            Type::Struct(names, arguments, _) => {
                write!(formatter, "{}<{}>", names.name, list(arguments))
            }
            Type::Enum(declared) => formatter.write_str(&declared.name),
            Type::Variable(name) => formatter.write_str(name),
            Type::Array(element, length) => write!(formatter, "[{element}; {length}]"),
            Type::Length(length) => write!(formatter, "{length}"),
            Type::Table(element) => write!(formatter, "&[{element}]"),
            Type::Unknown(_) | Type::Invalid => formatter.write_str("_"),
        }
    }
}

/// The values of a function's generic parameters in one instance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bindings(pub Vec<(String, Type)>);

impl Bindings {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.0.iter().find(|(bound, _)| bound == name).map(|(_, ty)| ty)
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.0.iter().map(|(_, ty)| ty)
    }

    pub fn map(&self, replace: impl Fn(&Type) -> Type) -> Bindings {
        Bindings(self.0.iter().map(|(name, ty)| (name.clone(), replace(ty))).collect())
    }

    /// `message`, saying which instance it is about.
    pub fn explain(&self, message: impl fmt::Display) -> String {
        let pairs: Vec<String> = self.0.iter().map(|(name, ty)| format!("{name} = {ty}")).collect();
        match pairs.is_empty() {
            true => message.to_string(),
            false => format!("{message} (with {})", pairs.join(", ")),
        }
    }
}
