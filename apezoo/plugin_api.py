"""Every helper that a plugin may import, beside the names in `apezoo` itself.

Names are imported on first use, so that a file format costs no torch.
"""

from typing import TYPE_CHECKING

from apezoo.lazy_names import lazy_names

if TYPE_CHECKING:
    from apezoo.cli.shared_options import (
        PATH,
        device_option,
        ethogram_option,
        json_option,
        print_json,
    )
    from apezoo.console import progress, say
    from apezoo.errors import (
        ConfigError,
        DataError,
        OutputError,
        PluginError,
        VideoError,
        WeightsError,
        did_you_mean,
        some,
    )
    from apezoo.ethogram import MOTIONS, label_key
    from apezoo.extraction import Box, Compute, Region
    from apezoo.files.cells import is_blank, lone_number, number, numbers, split_list
    from apezoo.files.tables import TABLE_SUFFIXES, Table, TableFile, column_key
    from apezoo.files.text import read_bytes, read_json, read_text, read_xml
    from apezoo.files.yaml_files import read_yaml
    from apezoo.labels.annotations import Item, Problem, Split, Video
    from apezoo.labels.ethogram_files import load_ethogram
    from apezoo.labels.reader import Source, split_named
    from apezoo.labels.video_ends import frame_clock
    from apezoo.model.compute import DTYPES, autocast, choose_compute
    from apezoo.model.fixed_networks import fixed_network
    from apezoo.model.pretrained import hub_folder, load_tensors, published_file
    from apezoo.model.transformers_models import (
        check_same_heads,
        load_model,
        load_tokenizer,
        quietly,
        renamed,
    )
    from apezoo.openmmlab import (
        checkpoint_meta,
        mmaction_models,
        mmaction_scope,
        mmdet_scope,
        read_checkpoint,
    )
    from apezoo.results.corrections import content_key, read_corrections
    from apezoo.results.csv_files import as_text
    from apezoo.results.export import EXPORTS
    from apezoo.results.lanes import Lane, standing_labels
    from apezoo.results.model_description import ModelDescription
    from apezoo.results.resolution import Answer
    from apezoo.results.store_layout import STORE
    from apezoo.results.tally import Bout, bouts_of
    from apezoo.results.video_result import VideoResult
    from apezoo.results.writer import Export
    from apezoo.storage import (
        atomic_path,
        cache_dir,
        cached_json,
        digest,
        fingerprint,
        packaged,
        recall,
        remember,
        taking_turns,
        write_json,
    )
    from apezoo.tracking.box_files import FileBoxes, Unusable
    from apezoo.tracking.box_overlap import overlaps
    from apezoo.tracking.linking import DOUBTFUL_SHARE
    from apezoo.tracking.species_list import SpeciesList, scientific_name
    from apezoo.tracking.unlinked import Unlinked
    from apezoo.video.camera_drift import Drift, camera_drift, working_size
    from apezoo.video.decoding import MAX_FRAMES, Decoder, VideoInfo, has_sound, is_video, probe
    from apezoo.video.path_matching import (
        PathMatcher,
        best_claims,
        path_parts,
        tidy_name,
        video_named_by,
    )
    from apezoo.video.reel import reel_of
    from apezoo.video.sound import sound_of
    from apezoo.video.tracks import NOTHING, longest_gap
    from apezoo.video.video_files import walk

__getattr__, __all__ = lazy_names(__name__, __file__)
