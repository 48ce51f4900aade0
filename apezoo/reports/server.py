"""`apezoo review`: the page, its videos and its decisions, for a browser on this computer alone."""

import secrets
import webbrowser
from functools import lru_cache
from pathlib import Path, PurePath
from threading import Thread
from typing import Any

import flask
import waitress
from pydantic import ValidationError

from apezoo.console import say
from apezoo.errors import ApezooError, ConfigError, VideoError
from apezoo.reports.decision import Decision
from apezoo.reports.overlay import is_replaced, probe_unchanged
from apezoo.reports.page import render
from apezoo.reports.playback import Playback
from apezoo.reports.similarity import sketches
from apezoo.reports.sitting import Sitting
from apezoo.reports.stills import still_files
from apezoo.results.findings import Results
from apezoo.results.video_result import VideoResult

LOOPBACK = "127.0.0.1"
# Browsers may play these as they are.
NATIVE = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".webm": "video/webm"}
# The page opens with the clips that have been read by then.
FIRST_WAIT_S = 1.0
VIDEOS_OPEN = 4
LONGEST_REQUEST = 64 << 20


def review(results: str | Path | Results, *, port: int = 0, browser: bool = True) -> None:
    """Serve a results folder's review page until interrupted; its address is printed."""
    results = results if isinstance(results, Results) else Results(results)
    sitting, secret = Sitting(results), secrets.token_urlsafe(24)
    app = create_app(sitting, secret)
    try:
        server: Any = waitress.create_server(
            app, host=LOOPBACK, port=port, threads=12, max_request_body_size=LONGEST_REQUEST
        )
    except OSError as error:
        raise ConfigError(f"Cannot use port {port} ({error.strerror}); leave out --port.") from None
    Thread(target=sitting.load, daemon=True).start()
    print(address := f"http://{LOOPBACK}:{server.effective_port}/{secret}/", flush=True)
    say(f"Each decision is saved in {results.folder} as you make it. Press Ctrl+C to finish.")
    if browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    try:
        server.run()
    finally:
        sitting.closing.set()
        server.close()
    say("Every decision is saved. Bringing the tables up to date.")
    Results(results.folder).refresh_tables()


def create_app(sitting: Sitting, secret: str) -> flask.Flask:
    app, results = flask.Flask(__name__, static_folder=None), sitting.results
    # Any other name is a web site that has pointed its own at this computer.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    routes, request = flask.Blueprint("review", __name__, url_prefix=f"/{secret}"), flask.request

    @app.before_request
    def admit() -> None:
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
            flask.abort(403, "Open the whole address that `apezoo review` printed.")
        if request.origin not in (None, f"http://{request.headers.get('Host')}"):
            flask.abort(403, "Other sites may not use this server.")

    @app.after_request
    def seal(response: flask.Response) -> flask.Response:
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["X-Frame-Options"] = "DENY"
        response.headers["Cache-Control"] = "no-store"
        return response

    @app.errorhandler(ApezooError)
    def refuse(error: ApezooError) -> tuple[dict, int]:
        return {"error": str(error)}, 404 if isinstance(error, VideoError) else 500

    def name_of(clip: int) -> str:
        return results.names[clip] if clip < len(results.names) else flask.abort(404)

    def video_of(clip: int) -> VideoResult:
        video = results[name_of(clip)]
        # Results may come from someone else.
        if PurePath(video.name).anchor or ".." in PurePath(video.name).parts:
            flask.abort(403, "This video lies outside the videos' folder.")
        if video.status == "failed":
            raise VideoError(video.message)
        return video

    def present(video: VideoResult) -> VideoResult:
        if not video.path.is_file():
            raise VideoError(f"There is no {video.path}; name the videos' folder with --videos.")
        if is_replaced(video):
            raise VideoError("Another file has taken this video's name.")
        return video

    @lru_cache(VIDEOS_OPEN)
    def playback(clip: int) -> Playback:
        return Playback(probe_unchanged(present(video_of(clip))))

    @routes.get("/")
    def page() -> str:
        return render(results, "served", {"total": len(results.names), "native": list(NATIVE)})

    @routes.get("/changes/<int:since>")
    def changes(since: int) -> flask.Response:
        sitting.loaded.wait(FIRST_WAIT_S)
        return flask.Response(sitting.changes(since), mimetype="application/json")

    @routes.get("/sketches")
    def similarity() -> dict[str, object]:
        with sitting.lock:
            directions = dict(sitting.directions)
        return sketches(directions)

    @routes.get("/clips/<int:clip>")
    def one_clip(clip: int) -> dict:
        return sitting.clip(name_of(clip))

    @routes.post("/clips/<int:clip>")
    def decide(clip: int) -> tuple[dict, int]:
        video = video_of(clip)
        try:
            decision = Decision.model_validate(request.get_json())
        except ValidationError as error:
            return {"error": f"That is no decision: {error.errors()[0]['msg']}."}, 400
        bouts = [[row.mark(video) for row in rows] for rows in decision.bouts]
        with sitting.lock:
            saved = sitting.decide(video.name, decision.version, bouts)
            return sitting.clip(video.name), 200 if saved else 409

    @routes.get("/clips/<int:clip>/original")
    def original(clip: int) -> flask.Response:
        path = present(video_of(clip)).path
        kind = NATIVE.get(path.suffix.lower()) or flask.abort(404)
        return flask.send_file(path.absolute(), kind, download_name="video", etag=False)

    @routes.get("/clips/<int:clip>/parts/<int:second>")
    def part(clip: int, second: int) -> flask.Response:
        return flask.Response(playback(clip).part(second), mimetype="video/mp4")

    @routes.get("/clips/<int:clip>/stills/<int:moment>")
    def still(clip: int, moment: int) -> flask.Response:
        (file,) = still_files(results.folder, video_of(clip), [float(moment)]).values()
        return flask.Response(file.read_bytes(), mimetype="image/webp")

    app.register_blueprint(routes)
    return app
