"""Small models of each pretrained family, with random weights, as Transformers builds and saves them."""

import json
import shutil
from dataclasses import dataclass, field

import sentencepiece
import tokenizers
import torch
import transformers
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES

torch.set_grad_enabled(False)
transformers.logging.disable_progress_bar()

T5_SIZES = {
    "d_model": 16,
    "d_kv": 6,
    "num_heads": 4,
    "d_ff": 24,
    "num_layers": 2,
    "decoder_start_token_id": 0,
}
T5_SIZES |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}
BART_SIZES = {"d_model": 16, "max_position_embeddings": 200, "decoder_start_token_id": 2} | {
    f"{stack}_{key}": size
    for key, size in {"layers": 2, "attention_heads": 2, "ffn_dim": 24}.items()
    for stack in ("encoder", "decoder")
}
PROMPTS = {
    "translation_en_to_de": {"prefix": "translate English to German: "},
    "translation_en_to_fr": {"prefix": "translate English to French: "},
}


@dataclass
class Recipe:
    """How a family is built, and how Transformers is told to go from English to German."""

    model_type: str
    tokenizer: str
    settings: dict = field(default_factory=dict)
    prefix: str = ""
    languages: dict = field(default_factory=dict)
    is_untied: bool = False

    @property
    def lead(self):
        """The labels that are given, and not chosen."""
        return 0 if "t5" in self.model_type else 1


GATED = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
GERMAN = PROMPTS["translation_en_to_de"]["prefix"]
FAMILIES = {
    "t5": Recipe("t5", "t5", {"task_specific_params": PROMPTS, "num_decoder_layers": 1}, GERMAN),
    "flan": Recipe("t5", "t5", GATED | {"task_specific_params": PROMPTS}, GERMAN, is_untied=True),
    "mt5": Recipe("mt5", "t5", GATED, is_untied=True),
    "madlad": Recipe(
        "t5", "madlad", GATED | {"eos_token_id": 2, "pad_token_id": 1}, "<2de> ", is_untied=True
    ),
    "m2m": Recipe("m2m_100", "m2m", languages={"src_lang": "en", "tgt_lang": "de"}),
    "nllb": Recipe("m2m_100", "nllb", languages={"src_lang": "eng_Latn", "tgt_lang": "deu_Latn"}),
    "mbart": Recipe(
        "mbart", "mbart", {"scale_embedding": True}, languages={"src_lang": "en_XX", "tgt_lang": "de_DE"}
    ),
    "bart": Recipe("bart", "bart"),
}


def train_pieces(corpus, file, **options):
    prompts = [prompt["prefix"] for prompt in PROMPTS.values()] * 5
    lines = [*(corpus / "train.en").read_text().splitlines(), *(corpus / "train.de").read_text().splitlines()]
    with file.open("wb") as writer:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines + prompts),
            model_writer=writer,
            vocab_size=260,
            character_coverage=1,
            minloglevel=2,
            num_threads=1,
            **options,
        )
    return sentencepiece.SentencePieceProcessor(str(file))


def build_tokenizer(kind, corpus, folder):
    """Leaves the files from which Transformers made it in `folder`."""
    if kind == "t5":
        train_pieces(corpus, folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
        return transformers.T5Tokenizer.from_pretrained(folder, extra_ids=4)
    if kind == "madlad":
        pieces = train_pieces(
            corpus, folder / "spiece.model", user_defined_symbols=["<2de>", "<2pt>", "<2zh_Hant>"]
        )
        scores = [(pieces.id_to_piece(id), pieces.get_score(id)) for id in range(len(pieces))]
        splitter = tokenizers.Tokenizer(tokenizers.models.Unigram(scores, unk_id=0))
        splitter.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
        splitter.decoder = tokenizers.decoders.Metaspace()
        splitter.post_processor = tokenizers.processors.TemplateProcessing(
            "$A </s>", special_tokens=[("</s>", 2)]
        )
        return transformers.PreTrainedTokenizerFast(
            tokenizer_object=splitter, unk_token="<unk>", pad_token="<s>", eos_token="</s>"
        )
    if kind == "bart":
        learner = tokenizers.ByteLevelBPETokenizer()
        texts = [str(corpus / "train.en"), str(corpus / "train.de")]
        learner.train(
            texts, vocab_size=480, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False
        )
        learner.save_model(str(folder))
        return transformers.BartTokenizer.from_pretrained(folder)
    file = folder / "sentencepiece.bpe.model"
    pieces = train_pieces(corpus, file, model_type="unigram" if kind == "mbart" else "bpe")
    if kind == "m2m":
        table = [
            "<s>",
            "<pad>",
            "</s>",
            "<unk>",
            *sorted(pieces.id_to_piece(id) for id in range(3, len(pieces))),
        ]
        (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate(table)}))
        return transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(file))
    if kind == "mbart":
        return transformers.MBart50Tokenizer.from_pretrained(folder)
    # As in the published files, the languages follow the pieces, and <mask> comes last.
    markers = [*FAIRSEQ_LANGUAGE_CODES, "<mask>"]
    return transformers.NllbTokenizer.from_pretrained(folder, mask_token=None, extra_special_tokens=markers)


def save_family(name, corpus, folder):
    """Writes the model to `folder`, and its tokenizer's older files to `folder / "older"`."""
    recipe = FAMILIES[name]
    (folder / "older").mkdir(parents=True)
    tokenizer = build_tokenizer(recipe.tokenizer, corpus, folder / "older")
    tokenizer.save_pretrained(folder)
    sizes = BART_SIZES if recipe.lead else T5_SIZES
    rows = max(tokenizer.get_vocab().values()) + 1 + (108 if name == "m2m" else 3)
    config = transformers.AutoConfig.for_model(recipe.model_type, vocab_size=rows, **sizes | recipe.settings)
    torch.manual_seed(1)
    model = AutoModelForSeq2SeqLM.from_config(config).eval()
    if recipe.is_untied:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    for key, tensor in model.named_parameters():
        tensor.normal_(float("norm" in key and key.endswith("weight")), 0.1 if tensor.dim() == 1 else 0.3)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_(0, 0.3)
    model.save_pretrained(folder)


def copy_of(folder, to):
    return shutil.copytree(folder, to, ignore=shutil.ignore_patterns("older"))


def load(folder, recipe):
    model, report = AutoModelForSeq2SeqLM.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True
    )
    assert not any(report.values()), report
    return AutoTokenizer.from_pretrained(folder, **recipe.languages), model.eval()


def their_scores(tokenizer, model, recipe, pairs):
    scores = []
    for source, target in pairs:
        ids = tokenizer(recipe.prefix + source, return_tensors="pt").input_ids
        labels = tokenizer(text_target=target, return_tensors="pt").input_ids
        start = torch.tensor([[model.config.decoder_start_token_id]])
        logits = model(input_ids=ids, decoder_input_ids=torch.cat([start, labels[:, :-1]], 1)).logits
        scores.append(logits.log_softmax(2).gather(2, labels[..., None])[0, recipe.lead :].sum().item())
    return scores
