//! The files that present results. A folder stores them, and its caller makes them.

/// The pages and charts of a whole experiment.
#[derive(Clone, Debug, Default)]
pub struct ReportFiles {
    /// The text of `summary.md`.
    pub markdown: String,
    /// The text of `report.html`.
    pub html: String,
    /// What goes into the `charts` folder.
    pub charts: Vec<ChartFiles>,
}

/// One chart in both of its forms.
#[derive(Clone, Debug)]
pub struct ChartFiles {
    /// The name of its files, less their endings.
    pub name: String,
    /// The contents of its SVG file.
    pub svg: String,
    /// The contents of its PNG file.
    pub png: Vec<u8>,
}
