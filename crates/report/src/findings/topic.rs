//! Findings, grouped under headings.

/// Findings that belong together.
pub(crate) struct Topic {
    pub heading: String,
    pub statements: Vec<Statement>,
}

/// One finding.
pub(crate) struct Statement {
    /// What it is about, such as "Fewest messages".
    pub subject: String,
    pub text: String,
}

impl Statement {
    pub fn new(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: text.into() }
    }
}
