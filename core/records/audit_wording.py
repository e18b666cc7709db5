"""An audit event's detail, in the reader's language. The trail itself keeps codes and ISO dates, and never changes."""

import json
import re
from datetime import date

from core.base.i18n import N_, _, format_date, format_number

_WORDS = {
    # A patient's details.
    "name": N_("Name"),
    "hospital_number": N_("Hospital number"),
    "sex": N_("Sex"),
    "female": N_("Female"),
    "male": N_("Male"),
    "birth_date": N_("Birth date"),
    "birth_estimated": N_("Estimated from the age"),
    "phone": N_("Phone"),
    "other_phone": N_("Other phone"),
    "next_of_kin": N_("Next of kin"),
    "address": N_("Address"),
    "health_worker": N_("Health worker"),
    "language": N_("Language"),
    "no_messages": N_("Wants no text messages"),
    "True": N_("yes"),
    "False": N_("no"),
    # The clinic's settings.
    "destination": N_("Where patients go for the mammogram"),
    "paper": N_("Paper"),
    "slip_language": N_("Language of the patient's part"),
    "routine_days": N_("Routine mammogram within, days"),
    "idle_minutes": N_("Lock when idle for, minutes"),
    "arrival_time": N_("Time to arrive"),
    "fee": N_("Fee"),
    "preparation": N_("How to prepare"),
    "sender": N_("Clinic's name in text messages"),
    "critical": N_("Critical blood limits"),
    "hemoglobin": N_("Haemoglobin"),
    "wbc": N_("White cells"),
    "neutrophils": N_("Neutrophils"),
    "platelets": N_("Platelets"),
    "at_most": "≤",
    "under": "<",
    "over": ">",
    "backup_folder": N_("Backup folder"),
    "first_steps_hidden": N_("“Getting started” is hidden"),
    "recent_readers": N_("Read by"),
    "typed_date_order": N_("Order of dates"),
    "dmy": N_("Day first"),
    "mdy": N_("Month first"),
    # Slots.
    "weekly": N_("Slots, from Monday"),
    "changes": N_("Closed days, downtime and extra slots"),
    "cause": N_("Cause"),
    "closed": N_("Closed day"),
    "downtime": N_("Machine down"),
    "extra": N_("Extra slots"),
    "first": N_("First day"),
    "last": N_("Last day"),
    "slots": N_("Slots"),
    "note": N_("Note"),
    "holds": N_("Held slots"),
    "urgent": N_("Urgent"),
    "semi_urgent": N_("Semi-urgent"),
    "routine_share": N_("Least for routine, %"),
    "release_days": N_("Fill from the queue, days ahead"),
    # The analyser.
    "analyser": N_("Analyser settings"),
    "folder": N_("Watched folder"),
    "encoding": N_("Text encoding"),
    "date_order": N_("Order of dates"),
    "cable": N_("Cable"),
    "port": N_("Port"),
    "protocol": N_("Format"),
    "speed": N_("Speed (baud)"),
    "data_bits": N_("Data bits"),
    "parity": N_("Parity"),
    "stop_bits": N_("Stop bits"),
    # Importing.
    "mapping": N_("How a spreadsheet is read"),
    "ignore": N_("Not used"),
    "fields": N_("Read as"),
    "units": N_("Unit"),
    "answers": N_("Answers"),
    "given": N_("Heading"),
    "new_patient": N_("New patient"),
    "possible_duplicate": N_("New patient, with the name and age of another"),
    "known_patient": N_("Another referral for a known patient"),
    "joined": N_("Added to an existing referral"),
    "already_saved": N_("Already saved"),
    "repeated": N_("Repeats an earlier row"),
    "left_out": N_("Left out"),
    "to_check": N_("To check"),
    # Exporting.
    "referrals": N_("All referrals"),
    "list": N_("Waiting list"),
    "history": N_("History"),
    "results": N_("Results"),
    "research": N_("Research table"),
    "research-confidential": N_("Confidential research table"),
    # Users, and checking the records.
    "administrator": N_("Administrator"),
    "clinician": N_("Clinician"),
    "clerk": N_("Clerk"),
    "faults": N_("Faults"),
    # Answers to an invitation.
    "accepted": N_("Accepted"),
    "has_symptom": N_("Has a symptom"),
    "declined": N_("Does not want it"),
    "unreachable": N_("Cannot be reached"),
    "no_reply": N_("No reply"),
    "not_needed": N_("Does not need it"),
    # Models.
    "positive": N_("At or above the threshold"),
    "negative": N_("Below the threshold"),
    "unsure": N_("No call can be made"),
    "not better than chance": N_("not better than chance"),
}

# Where the codes stand in each action's detail. The rest may be what somebody typed, and is left alone.
_BEFORE_A_COLON = r"(?:^|(?<=[;,] ))[a-z_]+(?=: )"
_AT_THE_END = r"(?<=[:;,] )[a-z_ ]+$"
_CODES_OF = {
    "Changed a patient's details": rf"{_BEFORE_A_COLON}|(?:(?<=sex: )|(?<=male → ))(?:fe)?male|(?<= )True\b",
    "Imported a spreadsheet": _BEFORE_A_COLON,
    "Verified the records": _BEFORE_A_COLON,
    "Exported records": r"^[a-z-]+",
    "Added a user": _AT_THE_END,
    "Changed a role": _AT_THE_END,
    "Recorded an answer to an invitation": _AT_THE_END,
    "Saw an estimate": _AT_THE_END,
    "Withdrew a model": _AT_THE_END,
}
_SETTINGS_AS_JSON = ("Changed the clinic's settings", "Changed the capacity")
_SETTINGS_WITH_CODES = ("cause", "date_order", "typed_date_order")
_DATE = re.compile(r"(?<!\S)\d{4}-\d\d-\d\d(?![^\s;])")  # but not one inside a file's name


def detail_in_words(action: str, detail: str) -> str:
    if action in _SETTINGS_AS_JSON:
        words = _from_json("", detail)
    elif action == "Changed a setting":
        key, _colon, value = detail.partition(": ")
        name = key.partition(" ")[0]  # a spreadsheet's setting has a digest of its headings after the name
        words = f"{_word(name)}: {_from_json(name, value)}"
    elif action in _CODES_OF:
        words = re.sub(_CODES_OF[action], lambda code: _word(code[0]), detail)
    else:
        words = detail
    return _DATE.sub(_date_in_words, words)


def _word(code: str) -> str:
    return _(_WORDS[code]) if code in _WORDS else code


def _from_json(name: str, text: str) -> str:
    try:
        return _value_in_words(name, json.loads(text))
    except ValueError:  # a long setting is cut short in the trail
        return text


def _value_in_words(name: str, value: object) -> str:
    if isinstance(value, dict):
        return " · ".join(f"{_word(key)}: {_value_in_words(key, part)}" for key, part in value.items())
    if isinstance(value, list):
        return ", ".join(_value_in_words(name, part) for part in value)
    if isinstance(value, bool) or name in _SETTINGS_WITH_CODES:
        return _word(str(value))
    if isinstance(value, float):
        return format_number(value)
    return str(value)


def _date_in_words(found: re.Match[str]) -> str:
    try:
        return format_date(date.fromisoformat(found[0]))
    except ValueError:  # a number that only looks like a date
        return found[0]
