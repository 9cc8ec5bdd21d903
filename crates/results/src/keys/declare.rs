//! The macro that turns the list of keys into [`Key`], [`Factor`] and [`SettingRow`].
//!
//! [`Key`]: super::Key
//! [`Factor`]: super::Factor
//! [`SettingRow`]: super::SettingRow

macro_rules! keys {
    (|$row:ident, $text:ident, $setting:ident| $($heading:literal { $($key:ident {
        flag: $flag:literal $value_name:literal $shape:ident $(= $default:literal)?,
        help: $help:literal,
        $(
            column: $column:ident as $type:ty,
            $(apply: $apply:expr,)?
            phrase: $phrase:expr,
            $(unused: $is_unused:expr => $unused_phrase:expr,)?
        )?
    })* })*) => {
        /// Something that an experiment can set. In a sweep, later keys vary faster.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Key {
            $($(#[doc = concat!("`--", $flag, "`")] $key,)*)*
        }

        impl Key {
            /// Every key, in the order of `--help`.
            pub const ALL: &'static [Self] = &[$($(Self::$key,)*)*];

            /// How it is written and explained.
            pub fn about(self) -> KeyAbout {
                match self {
                    $($(Self::$key => KeyAbout {
                        name: $flag,
                        value_name: $value_name,
                        shape: Shape::$shape,
                        default: None$(.or(Some($default)))?,
                        help: $help,
                        heading: $heading,
                    },)*)*
                }
            }
        }

        /// A key that has a column: something besides the algorithm that can differ between rows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Factor {
            $($($(#[doc = concat!("The column `", stringify!($column), "`.")] $key,)?)*)*
        }

        /// An algorithm and its setting, as results record them.
        #[derive(Clone, Debug)]
        pub struct SettingRow {
            /// The algorithm with its options.
            pub algorithm: String,
            /// What reports call the algorithm: the user's label, or else the same as `algorithm`.
            pub label: String,
            /// The name of the sweep that it belongs to; empty if the experiment has no sweeps.
            pub sweep: String,
            /// The mean one-way delay, over all pairs of nodes.
            pub mean_latency: Time,
            $($($(#[doc = concat!("The value of `--", $flag, "`.")] pub $column: $type,)?)*)*
        }

        /// The row with the values that `text_of` gives, or the first factor that cannot be read.
        /// The fields that are not factors are left empty.
        pub fn read_row<'a>(
            text_of: impl Fn(Factor) -> &'a str,
        ) -> Result<SettingRow, (Factor, BadInput)> {
            Ok(SettingRow {
                algorithm: String::new(),
                label: String::new(),
                sweep: String::new(),
                mean_latency: Time::ZERO,
                $($($($column: Value::read(text_of(Factor::$key))
                    .map_err(|error| (Factor::$key, error))?,)?)*)*
            })
        }

        /// Puts the values of the row into the setting.
        pub fn apply($row: &SettingRow, $setting: &mut Setting) {
            $($($($($apply;)?)?)*)*
        }

        impl Factor {
            /// Every factor with its key and its column, in the order of the enum.
            pub(crate) const LIST: &'static [(Self, Key, &'static str)] =
                &[$($($((Self::$key, Key::$key, stringify!($column)),)?)*)*];

            /// Its cell in CSV and JSON. Text is empty where a feature is not in use.
            pub(crate) fn cell(self, $row: &SettingRow) -> serde_json::Value {
                match self {
                    $($($(Self::$key if <$type>::IS_TEXT && !self.in_use($row) => "".into(),
                    Self::$key => $row.$column.cell(),)?)*)*
                }
            }

            /// Whether the setting uses this feature at all.
            pub fn in_use(self, $row: &SettingRow) -> bool {
                match self {
                    $($($($(Self::$key if $is_unused => false,)?)?)*)*
                    _ => true,
                }
            }

            /// Its value in words, such as "8 nodes".
            pub fn phrase(self, $row: &SettingRow) -> String {
                let $text = self.spelled($row);
                match self {
                    $($($($(Self::$key if $is_unused => $unused_phrase.into(),)?
                    Self::$key => $phrase.into(),)?)*)*
                }
            }
        }
    };
}

pub(super) use keys;
