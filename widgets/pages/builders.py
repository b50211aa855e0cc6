"""Which Qt page shows each view."""

from typing import Any

from engine.experiments.tabs import Tab
from engine.teaching.views import View
from engine.training.run import Run
from widgets.pages.acting.episodes import EpisodesView
from widgets.pages.acting.update import UpdateView
from widgets.pages.acting.values import ValuesView
from widgets.pages.chooser import Chooser
from widgets.pages.compare.bias_variance import BiasVarianceView
from widgets.pages.compare.folds import FoldsView
from widgets.pages.compare.models import ModelsView
from widgets.pages.compare.pins import PinsView
from widgets.pages.compare.race import RaceView
from widgets.pages.compare.studies import StudyView
from widgets.pages.compare.sweep import SweepView
from widgets.pages.explaining.profiler import ProfilerView
from widgets.pages.explaining.scenario import Scenario
from widgets.pages.explaining.why import WhyView
from widgets.pages.explore.code import CodeView
from widgets.pages.explore.drive import DriveView
from widgets.pages.explore.fooling import FoolingView
from widgets.pages.explore.fuzzy_rules import FuzzyRulesView
from widgets.pages.explore.pad import DrawView
from widgets.pages.explore.sliding import SlidingView
from widgets.pages.explore.spikes import SpikesView
from widgets.pages.explore.through_time import ThroughTimeView
from widgets.pages.explore.unrolled import UnrolledView
from widgets.pages.generating.codes import CodesView
from widgets.pages.generating.denoising import DenoisingView
from widgets.pages.generating.duel import DuelView
from widgets.pages.generating.verdict import VerdictView
from widgets.pages.grouping.rules import RulesView
from widgets.pages.grouping.unusual import UnusualView
from widgets.pages.inside.backprop import BackpropView
from widgets.pages.inside.over_time import OverTimeView
from widgets.pages.inside.scenes import HiddenSpaceView, WhiteningView
from widgets.pages.inside.weight_space import WeightSpaceView
from widgets.pages.judging.page import JudgePage
from widgets.pages.page import Page
from widgets.pages.photos.filters import FiltersView
from widgets.pages.photos.heat_map import HeatMapView
from widgets.pages.text.attention import AttentionView
from widgets.pages.text.embeddings import EmbeddingsView
from widgets.pages.text.surprise import SurpriseView
from widgets.pages.text.write import WriteView
from widgets.pages.uncertainty.evidence import EvidenceView
from widgets.pages.uncertainty.methods import DropoutView, LaplaceView, SeedsView, VariationalView
from widgets.pages.uncertainty.mixture import MixtureView
from widgets.pages.uncertainty.page import UncertaintyPage

_KINDS: dict[View, type[Page]] = {
    View.WRITE: WriteView,
    View.ATTENTION: AttentionView,
    View.EMBEDDINGS: EmbeddingsView,
    View.SURPRISE: SurpriseView,
    View.DENOISING: DenoisingView,
    View.CODES: CodesView,
    View.DUEL: DuelView,
    View.SAMPLES: VerdictView,
    View.VALUES: ValuesView,
    View.UPDATE: UpdateView,
    View.EPISODES: EpisodesView,
    View.DRAW: DrawView,
    View.DRIVE: DriveView,
    View.CODE: CodeView,
    View.THROUGH_TIME: ThroughTimeView,
    View.UNROLLED: UnrolledView,
    View.SLIDING: SlidingView,
    View.SPIKES: SpikesView,
    View.FUZZY_RULES: FuzzyRulesView,
    View.RULES: RulesView,
    View.FOOLING: FoolingView,
    View.HEAT_MAP: HeatMapView,
    View.FILTERS: FiltersView,
    View.BACKPROP: BackpropView,
    View.HIDDEN_SPACE: HiddenSpaceView,
    View.WEIGHT_SPACE: WeightSpaceView,
    View.LAYERS: OverTimeView,
    View.WHITENING: WhiteningView,
    View.JUDGE: JudgePage,
    View.UNUSUAL: UnusualView,
    View.PROFILER: ProfilerView,
    View.WHY: WhyView,
    View.PINS: PinsView,
    View.RACE: RaceView,
    View.CLASSICAL: ModelsView,
    View.FOLDS: FoldsView,
    View.SWEEP: SweepView,
    View.STUDIES: StudyView,
    View.BIAS_VARIANCE: BiasVarianceView,
    View.LAPLACE: LaplaceView,
    View.MIXTURE: MixtureView,
    View.VARIATIONAL: VariationalView,
    View.DROPOUT: DropoutView,
    View.SEEDS: SeedsView,
    View.EVIDENCE: EvidenceView,
}


def build_chooser(tab: Tab, run: Run) -> Chooser:
    scenario = Scenario()  # Two views share it.

    def make(view: View, chooser: Chooser) -> Page:
        def other(view: View) -> Any:
            return chooser.page(view)

        match view:
            case View.BACKPROP:
                return BackpropView(chooser.run)
            case View.PROFILER:
                return ProfilerView(scenario)
            case View.WHY:
                return WhyView(scenario)
            case View.FOLDS:
                return FoldsView(
                    lambda: other(View.CLASSICAL).algorithms, lambda: other(View.PINS).pins
                )
        return _KINDS[view]()

    kind = UncertaintyPage if tab is Tab.UNCERTAINTY else Chooser
    return kind({view: _KINDS[view] for view in View if view.tab is tab}, make, run)
