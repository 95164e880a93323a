//! The policy as an ONNX graph, for other programs to run. ONNX has no ragged arrays, so slots are padded and masked.

use onnx_rs::ast::{
    Attribute, AttributeType, DataType, Dimension, Graph, Model, Node, OpType, OperatorSetId,
    StringStringEntry, TensorProto, TensorShape, TensorShapeDimension, TensorTypeProto, TypeProto,
    TypeValue, ValueInfo,
};
use sheepdog_env::{Action, ActionKind, MAX_CANDIDATES, RowShape};

use super::{Dense, policy};
use crate::LearnedDog;
use crate::network::spec::Role;

const IR_VERSION: i64 = 7;
const OPSET: i64 = 13;
const INPUT: &str = "observation";
/// The logit of an empty slot.
const EMPTY: f32 = -1e9;

pub fn encode(dog: &LearnedDog) -> anyhow::Result<Vec<u8>> {
    let (header, layers) = (dog.header(), policy(dog));
    let RowShape { dog: features, slot, .. } = header.network.row;
    let mut graph = Builder {
        requests: header.network.requests,
        distances: dog.distances()?,
        layers: &layers,
        steps: Vec::new(),
        constants: Vec::new(),
    };
    let outputs = graph.policy(features, slot, header.network.action);
    let meaning = format!(
        "One row for each dog, of the observation `{}`: {features} numbers for the dog, then \
         {MAX_CANDIDATES} slots of {slot}. A filled slot starts with 1, an empty one is all zeros, \
         and the first is always filled.",
        header.observation
    );
    let input = Port {
        name: INPUT,
        kind: DataType::Float,
        width: features + MAX_CANDIDATES * slot,
        meaning,
    };

    let ports = std::iter::once(&input).chain(&outputs);
    Ok(onnx_rs::encode(&Model {
        ir_version: IR_VERSION,
        opset_import: vec![OperatorSetId { domain: "", version: OPSET }],
        producer_name: "sheepdog",
        producer_version: env!("CARGO_PKG_VERSION"),
        metadata_props: ports
            .map(|port| StringStringEntry { key: port.name, value: &port.meaning })
            .collect(),
        graph: Some(Graph {
            name: "dog",
            node: graph.steps.iter().map(Step::node).collect(),
            initializer: graph.constants.iter().map(Constant::tensor).collect(),
            input: vec![input.info()],
            output: outputs.iter().map(Port::info).collect(),
            ..Graph::default()
        }),
        ..Model::default()
    }))
}

/// An input or output of shape `[dogs, width]`.
struct Port {
    name: &'static str,
    kind: DataType,
    width: usize,
    meaning: String,
}

impl Port {
    fn info(&self) -> ValueInfo<'_> {
        let sizes = [Dimension::Param("dogs"), Dimension::Value(self.width as i64)];
        let dim = sizes.map(|value| TensorShapeDimension { value, denotation: "" }).into();
        let tensor = TensorTypeProto { elem_type: self.kind, shape: Some(TensorShape { dim }) };
        let r#type = Some(TypeProto { value: Some(TypeValue::Tensor(tensor)), denotation: "" });
        ValueInfo { name: self.name, r#type, doc_string: &self.meaning, ..ValueInfo::default() }
    }
}

struct Step {
    operator: OpType<'static>,
    inputs: Vec<String>,
    output: String,
    attribute: Option<(&'static str, i64)>,
}

impl Step {
    fn node(&self) -> Node<'_> {
        let integer =
            |(name, i)| Attribute { name, i, r#type: AttributeType::Int, ..Attribute::default() };
        Node {
            op_type: self.operator.clone(),
            input: self.inputs.iter().map(String::as_str).collect(),
            output: vec![&self.output],
            attribute: self.attribute.map(integer).into_iter().collect(),
            ..Node::default()
        }
    }
}

enum Constant {
    Floats(String, Vec<i64>, Vec<f32>),
    Integers(String, Vec<i64>),
}

impl Constant {
    fn tensor(&self) -> TensorProto<'_> {
        match self {
            Self::Floats(name, shape, numbers) => {
                TensorProto::from_f32(name, shape.clone(), numbers.clone())
            }
            Self::Integers(name, numbers) => {
                TensorProto::from_i64(name, vec![numbers.len() as i64], numbers.clone())
            }
        }
    }
}

/// Each method adds steps, and returns the name of their result.
struct Builder<'a> {
    requests: bool,
    distances: [Option<f64>; 7],
    layers: &'a [Dense],
    steps: Vec<Step>,
    constants: Vec<Constant>,
}

impl Builder<'_> {
    fn policy(&mut self, features: usize, slot: usize, kind: ActionKind) -> Vec<Port> {
        let dog = self.slice(INPUT, 1, 0..features);
        let slots = self.slice(INPUT, 1, features..features + MAX_CANDIDATES * slot);
        let shape = self.integers(&[-1, MAX_CANDIDATES as i64, slot as i64]);
        let slots = self.step(OpType::Reshape, &[&slots, &shape], None);
        let filled = self.slice(&slots, 2, 0..1);

        let sheep = self.stack(Role::Sheep, &slots);
        let (sum, count) = (self.weighted_sum(&sheep, &filled, 1), self.sum(&filled, 1));
        let mean = self.step(OpType::Div, &[&sum, &count], None);
        let nearest = self.first_slot(&sheep);
        let summary = self.join(&[&dog, &mean, &nearest]);
        let context = self.stack(Role::Context, &summary);
        match kind {
            ActionKind::Spot | ActionKind::Velocity => {
                self.pick(kind, [&slots, &filled, &sheep, &context])
            }
            ActionKind::Move => self.raw_move(&slots, &context),
        }
    }

    fn pick(&mut self, kind: ActionKind, [slots, filled, sheep, context]: [&str; 4]) -> Vec<Port> {
        let query = self.stack(Role::Query, context);
        let query = self.with_axis(&query, 1);
        let scores = self.weighted_sum(sheep, &query, 2);
        let (filled, empty) = (self.sum(filled, 2), self.floats("empty".into(), vec![1], &[EMPTY]));
        let filled = self.step(OpType::Cast, &[&filled], Some(("to", DataType::Bool as i64)));
        let scores = self.step(OpType::Where, &[&filled, &scores, &empty], None);

        let one_hot = self.step(OpType::Hardmax, &[&scores], Some(("axis", 1)));
        let one_hot = self.with_axis(&one_hot, 2);
        let picked = self.weighted_sum(slots, &one_hot, 1);
        let outputs = self.head(&picked, context);
        let (angles, distances) = (Action::ANGLES.len(), Action::distance_count(self.requests));
        let logits = [
            scores,
            self.slice(&outputs, 1, 0..angles),
            self.slice(&outputs, 1, angles..angles + distances),
        ];
        let [a, b, c] =
            logits.each_ref().map(|each| self.step(OpType::ArgMax, &[each], Some(("axis", 1))));
        let action = self.join(&[&a, &b, &c]);

        let (last, from, choices) = if kind == ActionKind::Velocity {
            let speeds = format!("{:?} (parts of the dog's speed)", Action::SPEEDS);
            ("speeds", "the line of sight to that sheep", speeds)
        } else {
            let units =
                self.distances.map(|it| it.map_or("wait".into(), |units| units.to_string()));
            (
                "distances",
                "straight behind that sheep",
                format!("[{}] (in the world's units)", units.join(", ")),
            )
        };
        let meaning = format!(
            "The likeliest slot, index into the angles {:?} (degrees from {from}), and index into the {last} {choices}{}.",
            Action::ANGLES,
            if self.requests { ", and then the same again with a request" } else { "" }
        );
        vec![
            self.output("action", &action, DataType::Int64, 3, &meaning),
            self.output(
                "candidate_logits",
                &logits[0],
                DataType::Float,
                MAX_CANDIDATES,
                "Of the slots; -1e9 for an empty one.",
            ),
            self.output(
                "angle_logits",
                &logits[1],
                DataType::Float,
                angles,
                "Of the angles, given the likeliest slot.",
            ),
            self.output(
                "distance_logits",
                &logits[2],
                DataType::Float,
                distances,
                &format!("Of the {last}, given the likeliest slot."),
            ),
        ]
    }

    fn raw_move(&mut self, slots: &str, context: &str) -> Vec<Port> {
        let nearest = self.first_slot(slots);
        let outputs = self.head(&nearest, context);
        let [means, spreads] = [[0, 2], [1, 3]].map(|columns| {
            let columns = self.integers(&columns);
            self.step(OpType::Gather, &[&outputs, &columns], Some(("axis", 1)))
        });
        let meaning = "The step along x and y, in the world's units. The environment cuts it to the dog's speed and at fences.";
        vec![
            self.output("action", &means, DataType::Float, 2, meaning),
            self.output(
                "log_spread",
                &spreads,
                DataType::Float,
                2,
                "Clamp to [-4, 1] for the log of each standard deviation.",
            ),
        ]
    }

    fn head(&mut self, picked: &str, context: &str) -> String {
        let joined = self.join(&[picked, context]);
        let hidden = self.stack(Role::Head, &joined);
        self.stack(Role::Action, &hidden)
    }

    fn stack(&mut self, role: Role, input: &str) -> String {
        let mut value = input.to_owned();
        for Dense { layer, weight, bias } in
            self.layers.iter().filter(|dense| dense.layer.role == role)
        {
            let (inputs, outputs) = (layer.inputs as i64, layer.outputs as i64);
            let weight =
                self.floats(format!("{}.weight", layer.name), vec![inputs, outputs], weight);
            let bias = self.floats(format!("{}.bias", layer.name), vec![outputs], bias);
            value = self.step(OpType::MatMul, &[&value, &weight], None);
            value = self.step(OpType::Add, &[&value, &bias], None);
            if layer.is_hidden() {
                value = self.step(OpType::Relu, &[&value], None);
            }
        }
        value
    }

    fn first_slot(&mut self, slots: &str) -> String {
        let first = self.slice(slots, 1, 0..1);
        self.sum(&first, 1)
    }

    fn weighted_sum(&mut self, values: &str, weights: &str, axis: i64) -> String {
        let product = self.step(OpType::Mul, &[values, weights], None);
        self.sum(&product, axis)
    }

    fn sum(&mut self, input: &str, axis: i64) -> String {
        let axis = self.integers(&[axis]);
        self.step(OpType::ReduceSum, &[input, &axis], Some(("keepdims", 0)))
    }

    fn with_axis(&mut self, input: &str, axis: i64) -> String {
        let axis = self.integers(&[axis]);
        self.step(OpType::Unsqueeze, &[input, &axis], None)
    }

    fn slice(&mut self, input: &str, axis: usize, range: std::ops::Range<usize>) -> String {
        let [start, end, axis] =
            [range.start, range.end, axis].map(|each| self.integers(&[each as i64]));
        self.step(OpType::Slice, &[input, &start, &end, &axis], None)
    }

    fn join(&mut self, inputs: &[&str]) -> String {
        self.step(OpType::Concat, inputs, Some(("axis", 1)))
    }

    fn output(
        &mut self,
        name: &'static str,
        value: &str,
        kind: DataType,
        width: usize,
        meaning: &str,
    ) -> Port {
        let (inputs, output) = (vec![value.to_owned()], name.to_owned());
        self.steps.push(Step { operator: OpType::Identity, inputs, output, attribute: None });
        Port { name, kind, width, meaning: meaning.to_owned() }
    }

    fn step(
        &mut self,
        operator: OpType<'static>,
        inputs: &[&str],
        attribute: Option<(&'static str, i64)>,
    ) -> String {
        let output = format!("{}_{}", operator.as_str(), self.steps.len());
        let inputs = inputs.iter().map(|&input| input.to_owned()).collect();
        self.steps.push(Step { operator, inputs, output: output.clone(), attribute });
        output
    }

    fn floats(&mut self, name: String, shape: Vec<i64>, numbers: &[f32]) -> String {
        self.constants.push(Constant::Floats(name.clone(), shape, numbers.to_vec()));
        name
    }

    fn integers(&mut self, numbers: &[i64]) -> String {
        let name = format!("integers_{}", self.constants.len());
        self.constants.push(Constant::Integers(name.clone(), numbers.to_vec()));
        name
    }
}
