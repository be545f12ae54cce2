"""The stage of `cluster` that says what was read, how it was grouped, and what to be careful of."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from gemsift import __version__
from gemsift.features.space import GIVEN, LSI
from gemsift.jobs.fitting import Fit, Settings
from gemsift.language.lexicons import lexicon
from gemsift.reading import Records
from gemsift.reading.wording import counted
from gemsift.report.wording import FAIR_FROM, share
from gemsift.results.grouping import Group, Run
from gemsift.results.model import BLOCK_DOCUMENTS

# With fewer distinct documents, a typical group has about ten, and chance decides much of it.
_SMALL_SAMPLE = 100


def summarise_run(records: Records, table: pl.DataFrame, fit: Fit, settings: Settings) -> Run:
    # A reader's problem goes on to give its line, which would make each one a kind of its own.
    reasons = table["note"].zip_with(records.problems.is_null(), pl.Series(["could not be read"]))
    set_aside = sorted(Counter(reasons.drop_nulls().to_list()).items(), key=lambda item: (-item[1], item[0]))
    encoder = {LSI: "none", GIVEN: "your own vectors"}.get(settings.views[-1], settings.views[-1])
    return Run(
        source=records.source,
        rows=table.height,
        grouped=table.height - table["group"].null_count(),
        distinct=int((fit.verdicts.labels >= 0).sum()),
        fitted=len(fit.learned),
        set_aside=dict(set_aside),
        languages=tuple(lexicon(code).name for code in fit.sorter.preparation.analyzer.languages),
        encoder=os.path.basename(encoder) if os.path.isabs(encoder) else encoder,
        k=settings.k,
        seed=settings.seed,
        version=__version__,
    )


def cautions(run: Run, fit: Fit, groups: Sequence[Group]) -> Iterator[str]:
    if trimmed := int(np.count_nonzero(fit.sample.trimmed)):
        yield (
            "Ignored passages that recur whatever the subject, such as greetings and signatures, "
            f"in {share(trimmed, len(fit.sample.trimmed))} of the documents."
        )
    if len(fit.verdicts.labels) > BLOCK_DOCUMENTS:
        yield f"The groups were learned from a sample of {run.fitted:,} documents; all were then assigned."
    if run.fitted < _SMALL_SAMPLE:
        yield f"This is a small sample ({counted(run.fitted, 'distinct document')}): treat groups as hints."
    if 2 * sum(group.size for group in groups if group.stability < FAIR_FROM) > run.grouped:
        yield "Most documents are in groups that do not survive resampling: there are no firm groups here."
