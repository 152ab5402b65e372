"""Trains the model that turns one step of pseudocode into one line of C++."""

import random
from collections.abc import Sequence

from unstuck.training import command, corpus, step_examples
from unstuck.training.compound_steps import generate_compounds
from unstuck.training.seq2seq import TrainingExample, train_transformer
from unstuck.training.transformer import Transformer, TransformerConfig
from unstuck.translation.inference import lexicon as encoding
from unstuck.translation.inference.lexicon import Lexicon

MODEL_CONFIG = TransformerConfig(
    encoding.COLUMN_STARTS.tolist(),
    encoding.EMBEDDING_COUNT,
    symbol_count=encoding.FIRST_COPY_ID,
    slot_count=0,
    positions_per_token=1,
    max_script_length=encoding.MAX_SCRIPT_LENGTH,
    width=160,
    encoder_layers=3,
    decoder_layers=3,
    dropout=0.1,
)
_AUGMENTATION_COUNT = 3


def main(arguments: Sequence[str] | None = None) -> None:
    parser = command.create_argument_parser(__doc__, languages=False)
    parser.add_argument(
        "--plain", type=int, default=600_000, help="training examples in the first phase"
    )
    parser.add_argument(
        "--mixed",
        type=int,
        default=240_000,
        help="examples in the second phase, with compound steps",
    )
    parser.add_argument(
        "--pretrained",
        metavar="CHECKPOINT",
        help="fine-tune this model of the T5 family, such as Salesforce/codet5-small",
    )
    options = parser.parse_args(arguments)
    command.initialize_training(options)

    def build_plain_examples() -> tuple[Lexicon, list[TrainingExample]]:
        rng = random.Random(options.seed)
        examples = step_examples.collect_examples(corpus.load_pseudocode(options.data), rng)
        lexicon = step_examples.build_lexicon(examples)
        return lexicon, list(
            step_examples.encode_examples(examples * _AUGMENTATION_COUNT, lexicon, rng)
        )

    def build_compound_examples() -> list[TrainingExample]:
        rng = random.Random(options.seed)
        examples = step_examples.collect_examples(corpus.load_pseudocode(options.data), rng)
        return list(
            step_examples.encode_examples(
                generate_compounds(examples, 2 * len(examples), rng), lexicon, rng
            )
        )

    lexicon, plain = command.get_cached_result(
        options.work / "examples.pickle", build_plain_examples
    )
    mixed = plain + command.get_cached_result(
        options.work / "compounds.pickle", build_compound_examples
    )
    if options.pretrained:
        from unstuck.training.pretrained import adapt_checkpoint

        model = adapt_checkpoint(options.pretrained, MODEL_CONFIG, lexicon)
    else:
        model = Transformer(["forward"], MODEL_CONFIG)
        train_transformer(
            model, plain, options.plain, 1.2e-3, options.seed, options.work / "plain.pt"
        )
    train_transformer(model, mixed, options.mixed, 6e-4, options.seed, options.work / "mixed.pt")
    model.export(options.out)
    lexicon.save(options.out)


if __name__ == "__main__":
    main()
