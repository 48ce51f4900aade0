"""Tiny models with random weights, saved in the layout of the published ones."""

import string

import torch
import transformers as tf

VIT = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
TINY = {"width": 24, "layers": 2, "heads": 2}


def stirred(model):
    """Fresh models have zero biases and unit norms, which would hide a tensor left unloaded."""
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn(parameter.shape, generator=generator)
    return model.eval()


def save(model, folder):
    stirred(model).save_pretrained(folder)
    return model


def save_bert(folder):
    """It spells every word out letter by letter."""
    letters = string.ascii_lowercase
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    tf.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = tf.BertConfig(vocab_size=len(words), intermediate_size=48, **VIT)
    return save(tf.BertForMaskedLM(config), folder)


def save_xclip(folder):
    letters = string.ascii_lowercase
    words = [*letters, *(f"{c}</w>" for c in letters), "<|startoftext|>", "<|endoftext|>"]
    tf.CLIPTokenizer({word: n for n, word in enumerate(words)}, merges=[]).save_pretrained(folder)
    mit = {"mit_hidden_size": 16, "mit_intermediate_size": 64, "mit_num_attention_heads": 8}
    ends = {"bos_token_id": len(words) - 2, "eos_token_id": len(words) - 1}
    config = tf.XCLIPConfig(
        text_config={**VIT, **ends, "vocab_size": len(words), "intermediate_size": 48},
        vision_config={**VIT, **mit, "intermediate_size": 96},
        projection_dim=16,
    )
    torch.manual_seed(0)
    return save(tf.XCLIPModel(config), folder)
