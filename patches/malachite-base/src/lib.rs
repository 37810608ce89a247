//! Stands in for the crate of this name, with the one function that veripb takes from it.

pub mod num {
    pub mod conversion {
        pub mod traits {
            use num_bigint::BigUint;

            pub trait FromStringBase: Sized {
                fn from_string_base(base: u8, digits: &str) -> Option<Self>;
            }

            impl FromStringBase for BigUint {
                fn from_string_base(base: u8, digits: &str) -> Option<BigUint> {
                    BigUint::parse_bytes(digits.as_bytes(), base.into())
                }
            }
        }
    }
}
