"""This module lays out `--help`: a command's own options, then those about the dataset, then examples."""

import click

from inspector.cli.output import program

# The tests run the examples that use the demo.
EXAMPLES = {
    "": (
        "demo demo",
        "check demo",
        'simulate demo --palette cityscapes --transforms "Resize(224), ToTensor()"',
        "export demo out --palette cityscapes --size auto",
    ),
    "window": ("data", "data/images --masks data/labels --palette cityscapes"),
    "demo": ("demo demo",),
    "scan": ("scan demo", "scan demo/images --masks demo/masks --json"),
    "check": ("check demo --html report.html", "check demo --palette cityscapes"),
    "fix": ("fix demo -o fixed.inspector", "fix demo -o chosen.inspector --code split-leak --dismiss mixed-sizes"),
    "find": ("find demo --palette cityscapes --has car --lacks person --most car", "find demo --finding split-leak"),
    "mark": ("mark demo -o tagged.inspector --palette cityscapes --lacks person --add-tag empty",),
    "review": (
        "review demo --model none --html review.html",
        "review demo --model none --predictions predictions",
    ),
    "compare": ("compare demo --predictions predictions --palette cityscapes --html comparison.html",),
    "palette": ("palette demo -o palette.json", "palette demo --palette cityscapes -o id2label.json"),
    "simulate": (
        'simulate demo --transforms "Resize(224), ToTensor()" --batch-size 4',
        "simulate demo --palette cityscapes --collate pad --code loader.py",
    ),
    "export": (
        "export demo out --palette cityscapes --size auto --dry-run",
        "export demo tiles --palette cityscapes --size 256x256 --fit tile --make-splits 80/10/10",
        "export demo voc --palette cityscapes --layout voc",
    ),
    "explain": ('explain "IndexError: Target 255 is out of bounds." --dataset demo', "explain - < train.log"),
    "doctor": ("doctor --python ~/envs/train",),
    "cache": ("cache --clear",),
}


class SharedOption(click.Option):
    """Most commands have this option."""


class AnswerOption(click.Option):
    """This option answers a question that the program would otherwise guess at."""


_SECTIONS = {click.Option: "Options", SharedOption: "Options for any dataset", AnswerOption: "Answers to guesses"}


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [parameter for parameter in self.get_params(ctx) if isinstance(parameter, click.Option)]
        for kind, title in _SECTIONS.items():
            own = (option for option in options if type(option) is kind)
            if rows := [row for option in own if (row := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_examples(self.name or "", formatter)


class Program(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Lists the commands in the order in which they are used."""
        return sorted(self.commands, key=list(EXAMPLES).index)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_examples("", formatter)


def _write_examples(name: str, formatter: click.HelpFormatter) -> None:
    """Writes the examples without wrapping, so that they can be copied."""
    with formatter.section("Examples"):
        formatter.write("".join(f"  {program()} {example}\n" for example in EXAMPLES[name]))
