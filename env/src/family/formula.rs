//! Numbers that are drawn, and follow from one another: sums of products like `= 2 + 0.5..3 * sheep^0.5`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use toml::Value;

use crate::seed::Generator;

/// By name.
pub type Numbers = BTreeMap<String, f64>;

/// `value`, with each text that starts with `=` worked out.
pub fn filled(value: &Value, numbers: &Numbers, random: &mut Generator) -> Result<Value> {
    Ok(match value {
        Value::String(text) if text.starts_with('=') => {
            let number = sum(&text[1..], numbers, random)
                .with_context(|| format!("the formula {text:.80?}"))?;
            format!("{number:.3e}").parse::<f64>()?.into()
        }
        Value::Array(items) => {
            Value::Array(items.iter().map(|it| filled(it, numbers, random)).collect::<Result<_>>()?)
        }
        Value::Table(table) => {
            let entries =
                table.iter().map(|(key, it)| Ok((key.clone(), filled(it, numbers, random)?)));
            let table: toml::Table = entries.collect::<Result<_>>()?;
            // A world with no range left draws nothing for each game, which saves time.
            match table.get("between").and_then(Value::as_array).map(Vec::as_slice) {
                Some([low, high]) if low == high && table.len() == 1 => low.clone(),
                _ => table.into(),
            }
        }
        other => other.clone(),
    })
}

fn sum(text: &str, numbers: &Numbers, random: &mut Generator) -> Result<f64> {
    let mut total = 0.0;
    for term in text.replace(" - ", " + -1 * ").split(" + ") {
        total += term.split('*').map(|it| factor(it, numbers, random)).product::<Result<f64>>()?;
    }
    ensure!(total.is_finite(), "it gives {total}");
    Ok(total)
}

fn factor(text: &str, numbers: &Numbers, random: &mut Generator) -> Result<f64> {
    let number = |text: &str| {
        numbers.get(text.trim()).copied().or(text.trim().parse().ok()).with_context(|| {
            format!("{:.40?} is neither a number nor the name of one that is drawn before; put spaces around + and -", text.trim())
        })
    };
    let (base, power) = text.split_once('^').unwrap_or((text, "1"));
    let Some((low, high)) = base.split_once("..") else {
        return Ok(number(base)?.powf(number(power)?));
    };
    let (low, high, part) = (number(low)?, number(high)?, random.random::<f64>());
    let drawn = if low > 0.0 && high > 0.0 {
        low * (high / low).powf(part)
    } else {
        low + part * (high - low)
    };
    Ok(drawn.powf(number(power)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::{Purpose, generator};

    #[test]
    fn formulas_are_worked_out_and_mistakes_are_named() {
        let (numbers, random) =
            (Numbers::from([("n".to_owned(), 9.0)]), &mut generator(0, Purpose::Family, &[]));
        assert_eq!(sum(" 1 + 2*n^0.5 - 0.5 * n + 1e-1", &numbers, random).unwrap(), 2.6);
        let draws = [(); 400].map(|()| sum("1..100", &numbers, random).unwrap());
        assert!(
            draws.iter().all(|it| (1.0..=100.0).contains(it))
                && (170..230).contains(&draws.iter().filter(|&&it| it < 10.0).count())
        );
        for (text, cause) in [
            ("m", "\"m\" is neither"),
            ("1+2", "spaces around"),
            ("0^-1", "inf"),
            ("", "neither"),
            ("1..", "neither"),
        ] {
            assert!(sum(text, &numbers, random).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
