use super::*;

fn sweep(text: &str) -> Result<Sweep, String> {
    toml::from_str(text).map_err(|error| {
        let line = text[..error.span().unwrap().start].matches('\n').count() + 1;
        format!("{line}: {}", error.message())
    })
}

fn methods(text: &str, estimator: Estimator) -> Vec<Method> {
    let sweep = sweep(text).unwrap();
    let stencil = Stencil::causal(2);
    let of_model = |&model| sweep.variants(model, &stencil, estimator).unwrap();
    let variants = sweep.model.0.iter().flat_map(of_model);
    variants.map(|variant| variant.method).collect()
}

#[test]
fn every_setting_of_every_model_can_be_swept_and_is_labelled() {
    for example in model::example_methods() {
        let estimator = match example.is_joint() {
            true => Estimator::Cumulative,
            false => Estimator::Incremental,
        };
        for key in example.keys() {
            let values = match key {
                "dc_apart" | "surroundings" | "prior" | "whiten" => "[false, true]",
                "optimizer" => "['cem', 'qn2']",
                "rate" | "adaptation" => "[0.25, 0.5]",
                "patches" => "[1e4, 2e4]",
                _ => "[2, 3]",
            };
            let text = format!("model = '{}'\n{key} = {values}", example.name());
            let [first, second] = methods(&text, estimator).try_into().unwrap();
            assert_eq!(first.name(), example.name());
            assert_ne!(first, second, "{text}");
            let label = |method: &Method| (method.components(), method.labels());
            assert_ne!(label(&first), label(&second), "{text}");
        }
    }
}

#[test]
fn a_setting_multiplies_only_the_models_that_have_it() {
    let text = "model = ['gaussian', 'gsm', 'network']\ncomponents = [2, 3]\nwidth = [8, 16]";
    let methods = methods(text, Estimator::Incremental);
    let components: Vec<usize> = methods.iter().map(Method::components).collect();
    assert_eq!(components, [1, 2, 3, 2, 3, 2, 3]);
}

#[test]
fn parameters_are_counted_for_the_density_of_the_pixel() {
    let methods = methods(
        "model = ['gaussian', 'gsm']\ncomponents = 3",
        Estimator::Incremental,
    );
    // Twelve weights and a variance; then a covariance of 13 pixels and two more scales.
    assert_eq!(methods[0].parameters(13), 13);
    assert_eq!(methods[1].parameters(13), 91 + 4);
}

#[test]
fn a_bad_key_or_value_is_refused_on_its_own_line() {
    for (line, expected) in [
        (
            "widht = 3",
            "2: unknown field `widht`, expected one of `name`",
        ),
        (
            "width = 1025",
            "2: 1025 is impossible here; use a whole number from 1 to 1024",
        ),
        ("width = nan", "2: NaN is impossible here"),
        (
            "width = '3'",
            "2: invalid type: string \"3\", expected a whole number",
        ),
        ("width = [[3]]", "2: invalid type: sequence"),
        (
            "rate = [0.1, 2]",
            "2: 2 is impossible here; use a rate from 0 to 1",
        ),
        ("optimizer = 'adam'", "2: unknown variant `adam`"),
        (
            "dc_apart = 1",
            "2: invalid type: integer `1`, expected a boolean",
        ),
    ] {
        let error = sweep(&format!("model = 'gsm'\n{line}")).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}
