"""The model that users hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from apezoo.ethogram import Ethogram
from apezoo.inference.pipeline import Pipeline
from apezoo.inference.window_scores import Predictor
from apezoo.model.recogniser import Recogniser
from apezoo.results.findings import Predictions
from apezoo.results.model_description import ModelDescription
from apezoo.tracking.box_choice import BoxesChoice, BoxesSource, choose_boxes
from apezoo.tracking.detected_boxes import DetectorSource
from apezoo.tracking.species_choice import ANY, NamerSource, SpeciesChoice, choose_species
from apezoo.video.video_files import absolute
from apezoo.zoo.cards import model_card
from apezoo.zoo.catalogue import CARD
from apezoo.zoo.manifest import Manifest
from apezoo.zoo.model_folder import PLOTS, write_folder
from apezoo.zoo.privacy import public_manifest
from apezoo.zoo.publication import Publication, publish


class Model:
    def __init__(
        self, recogniser: Recogniser, manifest: Manifest, papers: dict[str, bytes] | None = None
    ) -> None:
        self.recogniser = recogniser
        self.manifest = manifest
        self.papers = papers or {}
        """The card and plots that came with it, so that an author's edits are kept."""

    def __repr__(self) -> str:
        origin = self.manifest.provenance
        return f"<apezoo.Model {origin.recipe}, {origin.status}, {len(self.labels)} behaviours>"

    @property
    def labels(self) -> list[str]:
        return list(self.manifest.labels)

    @property
    def ethogram(self) -> Ethogram:
        return self.manifest.ethogram

    @property
    def metrics(self) -> dict[str, Any] | None:
        """What was measured on these weights when they were trained."""
        return self.manifest.metrics

    @property
    def predictor(self) -> Predictor:
        manifest = self.manifest
        return Predictor(self.recogniser, manifest.temperature)

    @property
    def description(self) -> ModelDescription:
        manifest, origin = self.manifest, self.manifest.provenance
        return ModelDescription(
            name=origin.recipe + " (modified)" * origin.modified,
            status=origin.status,
            ethogram=manifest.ethogram,
            input=manifest.input,
            sampling=manifest.model.sampling.describe(),
            calibrated=manifest.temperature != 1,
            thresholds=manifest.thresholds,
            generated=origin.data == "generated",
        )

    def pipeline(self, boxes: BoxesChoice, species: SpeciesChoice) -> Pipeline:
        """Tracks are named if the model is of real animals, or if the user asks for it."""
        made, own = self.manifest.provenance, []
        if made.status != "untrained" and made.data != "generated":
            own = [*made.animals, *filter(None, [self.ethogram.species])]
            # A general detector finds rocks too, whatever the model is of.
            own = own or [ANY] * bool(
                boxes.detecting and boxes.detecting.build("detectors").general
            )
        return Pipeline(
            self.predictor, self.description, species.suiting(own, detected=boxes.detected)
        )

    def predict(
        self,
        video: str | Path,
        boxes: BoxesSource = "auto",
        *,
        detector: DetectorSource = None,
        species: str | Sequence[str] | None = None,
        species_list: str | Path | None = None,
        namer: NamerSource = None,
    ) -> Predictions:
        """Who did what, and when, in one video.

        `boxes` is "auto" (animals are detected if the model was trained on crops), "detect",
        "none" or None (whole frames), a file or folder of boxes, or a list of `Track`. `detector`
        is a name, or a dict of `type` and options.

        Of detected animals, only `species` get behaviours: by default the model's own, "any" for
        every animal, and "all" to name none. `namer` is as `detector`, or a file of species.
        """
        path = absolute(video)
        naming = choose_species(species, species_list, namer, {path.name: path})
        choice = choose_boxes(boxes, detector, {path.name: path}).suiting(self.manifest.input)
        found = choice.boxes_of(path.name, self.recogniser.compute)
        return Predictions(
            self.pipeline(choice, naming).run(path.name, path, found), self.description
        )

    def embed(self, video: str | Path, boxes: BoxesSource = None) -> np.ndarray:
        """[windows, width]: of whole frames, or with `boxes` as `predict` takes them."""
        return self.predict(video, boxes).embeddings

    @property
    def card(self) -> str:
        """Its README.md."""
        if kept := self.papers.get(CARD):
            return kept.decode(errors="replace")
        return model_card(self.recogniser, public_manifest(self.manifest), self.papers)

    def take_plots(self, run: Path) -> None:
        """From a training run's folder, the plots that a card may show."""
        self.papers = {name: (run / name).read_bytes() for name in PLOTS if (run / name).is_file()}

    def save(self, folder: str | Path) -> Path:
        """Write it whole or not at all. Only an empty folder, or another model, is replaced."""
        folder = Path(folder).expanduser()
        papers = {**self.papers, CARD: self.card.encode()}
        write_folder(folder, self.recogniser, public_manifest(self.manifest), papers)
        return folder

    def push_to_hub(self, repo: str, *, private: bool = True, dry_run: bool = False) -> Publication:
        """Upload it to "owner/repo" in one commit. `dry_run` only says what would be sent."""
        return publish(self.save, repo, private=private, dry_run=dry_run)
