"""usage: peft_timed.py JOB

Trains LoRA adapters with Transformers and PEFT, as the JSON text JOB says, recording each step as Verto does.
The loop is bare: Trainer would only add to its time and memory.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

PREFIX = "translate English to German: "
IGNORED_LABEL = -100

Pair = tuple[list[int], list[int]]


def read_pairs(job: dict[str, Any]) -> list[Pair]:
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    sources, targets = (Path(side).read_bytes().decode().split("\n")[:-1] for side in job["sides"])
    pairs = (
        (tokenizer.encode(PREFIX + source), tokenizer.encode(target))
        for source, target in zip(sources, targets, strict=True)
    )
    return [pair for pair in pairs if max(map(len, pair)) <= job["max_length"]]


def sorted_batches(pairs: list[Pair], budget: int) -> list[list[Pair]]:
    """Sorting the whole corpus, by the target's length and then the source's, gives the least padding."""
    batches: list[list[Pair]] = [[]]
    for pair in sorted(pairs, key=lambda each: (len(each[1]), len(each[0]))):
        if batches[-1] and (len(batches[-1]) + 1) * len(pair[1]) > budget:
            batches.append([])
        batches[-1].append(pair)
    return batches


def main() -> None:
    job = json.loads(sys.argv[1])
    batches = sorted_batches(read_pairs(job), job["batch_tokens"])
    # Evenly spaced batches have the corpus's mixture of lengths.
    timed = [batches[(2 * step + 1) * len(batches) // (2 * job["steps"])] for step in range(job["steps"])]
    batches = [timed[len(timed) // 2]] * job["warmup"] + timed

    model = AutoModelForSeq2SeqLM.from_pretrained(job["model"], dropout_rate=job["dropout"], use_cache=False)
    model = get_peft_model(
        model, LoraConfig(r=job["rank"], target_modules="all-linear", task_type="SEQ_2_SEQ_LM")
    )
    model.train()
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], fused=True)

    records, seen = [], 0
    for step, batch in enumerate(batches, 1):
        sources = pad_sequence([torch.tensor(source) for source, _ in batch], batch_first=True)
        labels = pad_sequence([torch.tensor(target) for _, target in batch], True, IGNORED_LABEL)
        model(input_ids=sources, attention_mask=sources != 0, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        seen += sum(len(target) for _, target in batch)
        records.append(
            {"kind": "train", "step": step, "seconds": time.perf_counter(), "target_tokens_seen": seen}
        )
    Path(job["metrics"]).write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    main()
