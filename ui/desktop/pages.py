"""The screens of the main window, and who may open them."""

from dataclasses import dataclass

from core.base.i18n import N_
from core.records.roles import Permission
from ui.desktop.kit.keys import Key


@dataclass(frozen=True)
class Page:
    """`screen` is "module:Class" under ui.desktop, imported on first use. Pages of one `menu` share a button.

    `topic` is its page of the manual, with the anchor of a section if the page is about more than this screen.
    """

    title: str
    screen: str
    topic: str
    needs: Permission | None = None
    menu: str = ""
    key: str = ""
    in_navigation: bool = True
    icon: str = ""


_EXCHANGE, _QUALITY, _CLINIC = N_("Files"), N_("Analysis"), N_("Clinic")

PAGES = {
    "today": Page(N_("Today"), "today.screen:TodayScreen", "user-guide", key=Key.TODAY, icon="house"),
    "assess": Page(
        N_("Assess"),
        "assess.screen:AssessScreen",
        "assessing",
        Permission.ASSESS,
        key=Key.ASSESS,
        icon="clipboard-plus",
    ),
    "worklist": Page(
        N_("Worklist"), "worklist.screen:WorklistScreen", "follow-up", key=Key.WORKLIST, icon="list-ordered"
    ),
    "history": Page(
        N_("History"), "history.screen:HistoryScreen", "user-guide#find-a-patient", key=Key.HISTORY, icon="search"
    ),
    "capacity": Page(
        N_("Booking"), "booking.capacity:CapacityScreen", "booking", key=Key.BOOKING, icon="calendar-days"
    ),
    "receive": Page(
        N_("Scan a slip"), "receive.screen:ReceiveScreen", "hand-off", key=Key.SCAN_A_SLIP, icon="scan-qr-code"
    ),
    "dashboard": Page(
        N_("Dashboard"), "dashboard:DashboardScreen", "dashboard", key=Key.DASHBOARD, icon="chart-column"
    ),
    "import": Page(N_("Import a spreadsheet"), "importing.screen:ImportScreen", "import", Permission.ASSESS, _EXCHANGE),
    "to_check": Page(
        N_("To check"), "to_check.screen:ToCheckScreen", "import#settle-the-rows-on-to-check", None, _EXCHANGE
    ),
    "lab": Page(N_("Analyser results"), "lab.screen:LabScreen", "analysers", Permission.ASSESS, _EXCHANGE),
    "screening": Page(N_("Screening invitations"), "screening.screen:ScreeningScreen", "screening", None, _EXCHANGE),
    "export": Page(N_("Export"), "export:ExportScreen", "export", Permission.EXPORT, _EXCHANGE),
    "evidence": Page(N_("Evidence"), "deferred:EvidenceScreen", "evidence", Permission.ASSESS, _QUALITY),
    "models": Page(N_("Models"), "deferred:ModelsScreen", "models", Permission.ASSESS, _QUALITY),
    "what_if": Page(
        N_("What if"), "booking.what_if:WhatIfScreen", "booking#see-what-more-slots-would-do", None, _QUALITY
    ),
    "review": Page(
        N_("Tiers to review"), "admin.review:ReviewScreen", "assessing#tiers-to-review", Permission.ASSESS, _CLINIC
    ),
    "backup": Page(N_("Backup"), "admin.backup:BackupScreen", "records#copy-a-backup-to-a-usb-stick", None, _CLINIC),
    "audit": Page(N_("Audit"), "admin.audit:AuditScreen", "records#see-who-did-what", Permission.ADMINISTER, _CLINIC),
    "users": Page(
        N_("Users"), "admin.users:UsersScreen", "records#add-or-remove-a-user", Permission.ADMINISTER, _CLINIC
    ),
    "settings": Page(
        N_("Settings"), "admin.settings:SettingsScreen", "records#change-the-settings", Permission.ADMINISTER, _CLINIC
    ),
    "to_assess": Page(N_("To assess"), "to_assess.screen:ToAssessScreen", "visits", in_navigation=False),
    "record": Page(
        N_("Patient record"), "record.screen:RecordScreen", "follow-up#read-her-record", in_navigation=False
    ),
}
