//! A proof may use only the rules that Quadrille writes.
//!
//! Of VeriPB's others, some assume a step or list solutions away. And in version 3.0.2, a cut by `m` or `n` with a divisor of 2^63
//! can derive what is false. So every word is looked at before VeriPB reads any.

const KEYWORDS: &str = "rup >= : ~ pol + * d -> red deld dom subproof proofgoal #1 #2 qed def_order load_order vars left right \
                        def transitivity fresh_right end f pseudo-Boolean proof version 3.0 output NONE conclusion UNSAT";

fn is_integer(word: &[u8]) -> bool {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// VeriPB reads such a word as one name, and has no rule of that name.
fn is_name(word: &[u8]) -> bool {
    let is_of_names =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'^' | b'[' | b']' | b'{' | b'}');
    let is_marked = match word {
        [b'_', ..] => true,
        [first, rest @ ..] => first.is_ascii_alphabetic() && rest.iter().any(|byte| matches!(byte, b'[' | b'^')),
        [] => false,
    };
    is_marked && word.iter().all(is_of_names)
}

pub fn check(proof: &[u8]) -> Result<(), String> {
    let keywords: Vec<&[u8]> = KEYWORDS.split(' ').map(str::as_bytes).collect();
    let is_known =
        |word: &[u8]| is_integer(word) || is_name(word.strip_prefix(b"~").unwrap_or(word)) || keywords.contains(&word);
    for (line, number) in proof.split(|&byte| byte == b'\n').zip(1u64..) {
        let mut words = line.split(|&byte| byte == b';' || byte.is_ascii_whitespace());
        if let Some(word) = words.find(|word| !word.is_empty() && !is_known(word)) {
            let word = String::from_utf8_lossy(word);
            return Err(format!(
                "line {number}: `{:.40}` is of no rule that these proofs may use",
                word.escape_debug().to_string()
            ));
        }
    }
    Ok(())
}
