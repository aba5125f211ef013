"""The commands and their options. Each imports its work late, so that --help needs no SymPy."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from modelc import __version__, limits
from modelc.errors import IntegrationError, ModelError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Source = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A name from `modelc list`, FILE.py or FILE.py:NAME. A file is run as Python.",
    ),
]
End = Annotated[
    float | None, typer.Option("-t", "--end", help="End time. [default: the model's duration]")
]
Step = Annotated[
    float | None, typer.Option("--dt", help="Fixed step. Without it, an adaptive method is used.")
]
RequiredStep = Annotated[float, typer.Option("--dt", help="The step to examine.")]
Method = Annotated[str | None, typer.Option("--method", help="rk4, verlet, dop853, radau, ...")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a parameter or an initial value."),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"modelc {__version__}")
        raise typer.Exit


@app.callback()
def modelc(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Derive a model's equations of motion, run them in native code, and export them."""


@app.command("list")
def list_models() -> None:
    """List the shipped models."""
    from modelc.cli import inspecting

    inspecting.list_models()


@app.command()
def show(
    model: Source,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    steps: Annotated[
        bool, typer.Option("--steps", help="Show each step of the derivation.")
    ] = False,
    modes: Annotated[
        bool, typer.Option("--modes", help="Add the normal modes at an equilibrium.")
    ] = False,
    conserved: Annotated[
        bool, typer.Option("--conserved", help="Add the conserved quantities.")
    ] = False,
    solve: Annotated[
        bool, typer.Option("--solve", help="Add the closed form, if there is one.")
    ] = False,
    settings: Settings = None,
) -> None:
    """Show a model's equations."""
    from modelc.cli import inspecting, options

    inspecting.show(
        options.load(model, settings),
        latex=latex,
        steps=steps,
        modes=modes,
        conserved=conserved,
        solve=solve,
    )


@app.command()
def run(
    model: Source,
    end: End = None,
    dt: Step = None,
    method: Method = None,
    settings: Settings = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help=".csv, .npz, .png, .svg, .pdf, .gif or .mp4"),
    ] = None,
    rtol: Annotated[
        float, typer.Option(help="Relative tolerance of an adaptive method.")
    ] = limits.RTOL,
    samples: Annotated[
        int | None,
        typer.Option(min=2, help="Keep this many evenly spaced samples, not every step."),
    ] = None,
) -> None:
    """Run a model, and print a summary."""
    from modelc.cli import options, running

    running.run(options.load(model, settings), end, dt, method, rtol, samples, output)


@app.command()
def export(
    model: Source,
    output: Annotated[
        Path, typer.Option("-o", "--output", help=".py, .c, .js, .mjs, .html or .cu")
    ],
    method: Annotated[str, typer.Option(help="Any method.")] = "rk4",
    minimal: Annotated[
        bool, typer.Option("--minimal", help="Only initial, rhs and step, written to be read.")
    ] = False,
    jacobians: Annotated[
        bool, typer.Option("--jacobians", help="Add the exact Jacobians.")
    ] = False,
    inverse_dynamics: Annotated[
        bool, typer.Option("--inverse-dynamics", help="Add the mass matrix and inverse dynamics.")
    ] = False,
    dtype: Annotated[
        str, typer.Option(help="float32, for C or CUDA on small devices.")
    ] = "float64",
    dt: Annotated[float | None, typer.Option("--dt", help="The step of an .html page.")] = None,
    settings: Settings = None,
) -> None:
    """Write a model and its integrator as a file that stands alone."""
    from modelc.cli import options
    from modelc.exporting.export import export

    path = export(
        options.load(model, settings),
        output,
        method=method,
        minimal=minimal,
        jacobians=jacobians,
        inverse_dynamics=inverse_dynamics,
        dtype=dtype,
        dt=dt,
    )
    print(
        f"Wrote {path}" + (f" and {path.with_suffix('.h')}" if path.suffix.lower() == ".c" else "")
    )


@app.command()
def sweep(
    model: Source,
    vary: Annotated[
        list[str],
        typer.Option(metavar="NAME=LO:HI:COUNT", help="An axis of the grid. Repeat it for more."),
    ],
    end: End = None,
    dt: Step = None,
    method: Method = None,
    settings: Settings = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help=".csv, .npz, .png, .svg or .pdf")
    ] = None,
    plot: Annotated[
        str | None, typer.Option(help="What a picture shows: a state, an output or t_final.")
    ] = None,
    threads: Annotated[int | None, typer.Option(help="[default: all cores]")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")
    ] = None,
) -> None:
    """Run a model over a grid of parameters and initial values."""
    from modelc.cli import options, running

    running.sweep(
        options.load(model, settings), vary, end, dt, method, output, plot, threads, scheduler
    )


@app.command()
def check(
    model: Source,
    dt: RequiredStep,
    end: End = None,
    method: Annotated[str, typer.Option(help="A fixed-step method.")] = "rk4",
    tol: Annotated[
        float | None,
        typer.Option(help="The largest absolute error. By default, 1e-6 of each state's size."),
    ] = None,
    settings: Settings = None,
) -> None:
    """Say whether a step is small enough, by rerunning at half and a quarter of it."""
    from modelc.analysis.convergence import check
    from modelc.cli import options

    loaded = options.load(model, settings)
    verdict = check(loaded, options.end_time(loaded, end), dt=dt, method=method, tol=tol)
    print(verdict)
    raise typer.Exit(0 if verdict.ok else 1)


@app.command()
def compare(
    model: Source,
    dt: RequiredStep,
    end: End = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help="Repeat it for each method. [default: euler, heun, rk4]"),
    ] = None,
    settings: Settings = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help=".png, .svg or .pdf")
    ] = None,
) -> None:
    """Set methods side by side."""
    from modelc.cli import options, running

    running.compare(options.load(model, settings), end, dt, method, output)


@app.command(context_settings={"allow_extra_args": True})
def fit(
    context: typer.Context,
    model: Source,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A CSV file or a workbook.")],
    free: Annotated[
        list[str],
        typer.Option(metavar="NAME ...", help="The parameters and initial values to find."),
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADER=NAME",
            help="Say what a column holds. HEADER may be a position, from 0; NAME may have a "
            "factor, as in 1000*t.",
        ),
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(metavar="T0:T1", help="Use only this span; either end may be left out."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark, where the file leaves it open.")
    ] = None,
    settings: Settings = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help=".png, .svg or .pdf")
    ] = None,
) -> None:
    """Fit parameters and initial values to a measured run."""
    from modelc.cli import options, running

    names = [*free, *context.args]
    reading = {"decimal": decimal, "sheet": sheet, "window": options.window(window)}
    is_ok = running.fit(options.load(model, settings), data, names, column, reading, output)
    raise typer.Exit(0 if is_ok else 1)


def main() -> None:
    """Exit with 0, with 1 for a failed run or check, or with 2 for bad input."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="modelc")
    except (ModelError, IntegrationError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, IntegrationError) else 2)
