//! How generated code converts a user's struct or enum without naming its parts.

/// A struct as the tuple of its fields, or an enum as its discriminant.
pub trait Record<Parts> {
    /// Takes it apart.
    fn split(self) -> Parts;

    /// Puts it together, from parts such as `split` gives.
    fn join(parts: Parts) -> Self;
}
