//! Inputs of the shape that an agent produces.

use serde_json::{Value, json};

const REQUESTS: [&str; 4] = [
    "The nightly export failed again with a timeout on the orders table. Can you find out which query is slow and suggest an index?",
    "帮我把上周的客户反馈按主题整理一下，重点看看物流相关的投诉，最后给出三条改进建议。",
    "Now compare that with last month's numbers and write a short summary for the team. Keep the figures in one table.",
    "这个函数在输入为空的时候会报错，你看一下 src/parser.rs 第 120 行附近的逻辑，顺便补一个测试。",
];

/// One turn: a request, a tool call, its output and a reply. About 4.5 KB.
pub fn turn(number: usize) -> [Value; 4] {
    let usage = json!({"input": 100, "output": 5, "totalTokens": 105, "cost": {"input": 0, "output": 0, "total": 0}});
    let call = json!({"type": "toolCall", "id": format!("call{number}"), "name": "exec", "arguments": {"command": format!("grep -rn order src/part{number}")}});
    let output: String = (0..40)
        .map(|line| format!("src/part{number}/mod.rs:{line}:    let order = load(\"orders\", {line})?; // 读取订单\n"))
        .collect();
    [
        json!({"role": "user", "content": format!("{} ({number})", REQUESTS[number % 4]), "__openclaw": {"senderIsOwner": true, "senderId": "1001"}}),
        json!({"role": "assistant", "content": [call], "usage": usage, "stopReason": "toolUse"}),
        json!({"role": "toolResult", "toolCallId": format!("call{number}"), "toolName": "exec", "content": [{"type": "text", "text": output}]}),
        json!({"role": "assistant", "content": [{"type": "text", "text": "I looked through the matches and found the cause. ".repeat(8)}], "usage": usage}),
    ]
}

/// Turns that come to about this many bytes of JSON.
pub fn conversation(bytes: usize) -> Vec<Value> {
    (0..bytes.div_ceil(json!(turn(0)).to_string().len()))
        .flat_map(turn)
        .collect()
}

/// The same as a JSONL transcript.
pub fn transcript(bytes: usize) -> String {
    let entry = |(index, message): (usize, Value)| {
        let parent = index.checked_sub(1).map(|parent| format!("e{parent}"));
        format!(
            "{}\n",
            json!({"type": "message", "id": format!("e{index}"), "parentId": parent, "message": message})
        )
    };
    conversation(bytes)
        .into_iter()
        .enumerate()
        .map(entry)
        .collect()
}

/// Ordinary English and Chinese, about this many bytes.
pub fn prose(bytes: usize) -> String {
    let sample = REQUESTS.join("\n");
    sample.repeat(bytes.div_ceil(sample.len()))
}
