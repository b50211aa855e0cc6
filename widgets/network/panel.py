"""The canvas on its card."""

from PySide6.QtCore import Qt

from engine.data.table import counted
from engine.network import count_parameters
from engine.training.run import Run
from widgets.banner import Banner
from widgets.controls import Card, button, row
from widgets.legend import Legend, Swatch
from widgets.network.canvas import NetworkCanvas
from widgets.text import label, tip
from widgets.theme import theme


class NetworkPanel(Card):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.canvas, self.banner = NetworkCanvas(run), Banner()
        self._key, self._parameters = Legend(Qt.AlignmentFlag.AlignRight), label(style="muted")
        self._key.setToolTip(
            tip(
                "Colours",
                "A line is a weight: the stronger the line, the larger it is. A square shows what "
                "one neuron puts out at each point of the input plane.",
            )
        )
        self._parameters.setToolTip(
            tip("Parameters", "The weights and biases that training adjusts.")
        )
        self._fit_button = button(
            "Fit to window", "Undo zooming and panning (Ctrl+0).", self.canvas.fit, "link"
        )
        self._fit_button.hide()
        self.canvas.zoomed.connect(lambda: self._fit_button.setVisible(not self.canvas.is_fitted))
        heading = row(
            label("Network", "heading"), self._fit_button, self._key, self._parameters, spacing=14
        )
        self.fill(heading, self.banner, self.canvas).setStretchFactor(self.canvas, 1)

    def show_run(self, run: Run) -> None:
        self.canvas.show_run(run)
        self._parameters.setText(counted(count_parameters(run.state.weights), "parameter"))
        look = theme()
        self._key.show_entries(
            [(Swatch.SQUARE, look.negative, "negative"), (Swatch.SQUARE, look.positive, "positive")]
        )
