//! Jobs given straight to the back end, in forms that are hard or impossible to reach from a call.

mod caches;
mod compositions;
mod lists;
mod support;
mod written;
