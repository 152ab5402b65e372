"""Registers the handlers of the LSP methods."""

import asyncio
import gc
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from unstuck import __version__
from unstuck.lsp import editor_process, grading, help, pseudocode
from unstuck.lsp.client_features import ClientFeatures
from unstuck.lsp.code_actions import KINDS, get_code_actions
from unstuck.lsp.course_watcher import CourseWatcher
from unstuck.lsp.diagnostics import create_publish_params
from unstuck.lsp.document_report import DocumentReport
from unstuck.lsp.hover import get_hover
from unstuck.lsp.notebooks import NOTEBOOK_SYNC, Notebooks
from unstuck.lsp.open_files import OpenFiles
from unstuck.lsp.protocol import Protocol
from unstuck.lsp.run import RunJobs
from unstuck.lsp.settings import SECTION, Settings
from unstuck.lsp.viewer import Viewer
from unstuck.workers.pool import WorkerPool


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, workers: WorkerPool) -> None:
        super().__init__(
            "unstuck", __version__, protocol_cls=Protocol, notebook_document_sync=NOTEBOOK_SYNC
        )
        self._files = files = OpenFiles(workers, self._publish_report)
        self._viewer = Viewer(self, files)
        self._run_jobs = RunJobs(self, files)
        self._course_watcher = CourseWatcher(self, files.refresh_courses, self._show_notices)
        self._shown_notices: set[str] = set()
        self._initial_settings = Settings()
        notebooks = Notebooks(files)

        register = self.feature
        register(types.TEXT_DOCUMENT_DID_CHANGE)(
            lambda params: files.change(params.text_document, params.content_changes)
        )
        register(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: files.save(params.text_document.uri))
        register(types.NOTEBOOK_DOCUMENT_DID_OPEN)(lambda params: notebooks.open(params))
        register(types.NOTEBOOK_DOCUMENT_DID_CHANGE)(lambda params: notebooks.change(params))
        register(types.NOTEBOOK_DOCUMENT_DID_SAVE)(lambda params: notebooks.save(params))
        register(types.NOTEBOOK_DOCUMENT_DID_CLOSE)(lambda params: notebooks.close(params))
        options = types.CodeActionOptions(code_action_kinds=KINDS)
        register(types.TEXT_DOCUMENT_CODE_ACTION, options)(partial(get_code_actions, files))
        register(types.TEXT_DOCUMENT_HOVER)(partial(get_hover, files))
        register(types.SHUTDOWN)(lambda _: self.close())  # Helix kills the server right after.

        @register(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            name = params.client_info.name if params.client_info else ""
            files.client_features = ClientFeatures.from_capabilities(params.capabilities, name)
            root = next((folder.uri for folder in params.workspace_folders or ()), params.root_uri)
            files.workspace = to_fs_path(root) if root else None
            self._initial_settings = self._apply_settings(params.initialization_options)
            self._course_watcher.start()
            if params.process_id:
                editor_process.watch_process_exit(params.process_id, self.protocol.stop)

        @register(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
        def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
            # Editors also send this empty, or with other servers' settings.
            if isinstance(params.settings, dict) and SECTION in params.settings:
                self._apply_settings(params.settings[SECTION])

        @register(types.TEXT_DOCUMENT_DID_OPEN)
        def did_open(params: types.DidOpenTextDocumentParams) -> None:
            files.open(params.text_document)
            self._course_watcher.open_document(params.text_document.uri)
            self.protocol.prepare_converters()  # While the first worker is starting.

        @register(types.TEXT_DOCUMENT_DID_CLOSE)
        def did_close(params: types.DidCloseTextDocumentParams) -> None:
            files.close(params.text_document.uri)
            self._course_watcher.close_document(params.text_document.uri)

        help.register(self, files, self._viewer)
        grading.register(self, files)
        pseudocode.register(self, files, workers, self._viewer)

    def run(self, input_stream: BinaryIO, output_stream: BinaryIO) -> int:
        gc.freeze()  # A garbage collection that visited all lsprotocol types would delay a fix.
        return asyncio.run(self.protocol.listen(input_stream, output_stream))

    def close(self) -> None:
        self._viewer.close()
        self._run_jobs.close()
        self._course_watcher.close()

    def _apply_settings(self, values: object) -> Settings:
        settings, problems = self._initial_settings.merge_json(values)
        self._show_notices(problems)
        self._files.configure(settings)
        return settings

    def _publish_report(self, document_report: DocumentReport) -> None:
        self.text_document_publish_diagnostics(create_publish_params(document_report))
        self._show_notices(document_report.report.notices)

    def _show_notices(self, notices: Iterable[str]) -> None:
        for notice in notices:
            if notice not in self._shown_notices:
                self._shown_notices.add(notice)
                self._viewer.show_message(notice, types.MessageType.Warning)
