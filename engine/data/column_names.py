"""What a column's name says about it, in any style: customer_id, CustomerID or Customer No."""

import functools
import re

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")
_ID_WORDS = "id|uuid|guid|key|identifier"
_LABELLING = f"{_ID_WORDS}|no|nr|num|number|nummer|code|name|ref|idx|index|hash|email"

# Individuals: the next rows to predict will be about others.
_INDIVIDUALS = (
    "patient|subject|customer|client|user|participant|person|individual|respondent|volunteer|"
    "student|pupil|child|employee|worker|member|player|athlete|speaker|author|writer|reviewer|"
    "driver|rider|donor|borrower|applicant|visitor|buyer|shopper|subscriber|household|family|"
    "account|session|animal|mouse|rat|cow|pig|dog|bird|chick|tree|specimen|lesion|device|machine|"
    "engine|unit|vehicle|recording"
)
_OTHER_SPELLINGS = {
    "patient": "paciente|paziente|pat|pt|mrn",
    "subject": "subj|sujet|sujeto|proband",
    "customer": "cust|kunde|kunden|cliente|klant",
    "user": "usr|uid|usuario|utilisateur|benutzer|nutzer",
    "participant": "teilnehmer|participante|pid",
    "employee": "emp",
}
_PLURALS = {"person": "people", "child": "children", "family": "families", "mouse": "mice"}
# Places and kinds: the next rows will have the same ones, so they are worth learning.
_CODES = (
    "store|shop|branch|outlet|town|city|region|state|county|country|district|area|zone|location|"
    "neighbou?rhood|zip|postal|post|station|route|dept|department|category|type|class|kind|brand|"
    "model|product|item|sku|status|channel|grade|level|hour|day|weekday|week|month|season|year|age|"
    "make|species|breed|variety|crop|genre|colou?r|occupation|industry|sector|airport|airline"
)
_ANY_INDIVIDUAL = "|".join([_INDIVIDUALS, *_OTHER_SPELLINGS.values()])

# Units of time, from the coarsest.
TIME_UNITS = {
    "year": "year|yr|jahr|año|ano|année|annee|anno|jaar",
    "quarter": "quarter|qtr|quartal|trimestre",
    "month": "month|mnth|mo|monat|mes|mês|mois|mese|maand",
    "week": "week|wk|woche|semana|semaine|settimana",
    "day": "day|dayofyear|doy|día|dia|jour|giorno|dag",
    "hour": "hour|hr|stunde|hora|heure|ora|uur",
    "minute": "minute",
}
_STAMP = r"(?:.* )?(?:timestamp|time stamp|datetime|date time|unix(?: ?time)?)(?: .*)?|ts"
_WHEN = r"date|datum|fecha|time|when|day|week|month|quarter|period|ds|dt"
_AXIS = r"t|(?:elapsed )?time(?: \w{1,7})?|(?:time ?)?step|period|tick|frame|seconds?|epoch"
_INCIDENTAL = re.compile(r"birth|born|\bdob\b|\bb ?day|geburt|nacimiento|naissance|expir")


@functools.lru_cache(maxsize=32_768)
def _spaced(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _subject(name: str, nouns: str) -> str:
    """Which of the nouns the column labels: `store` for Store, store_id and ID of store."""
    label = f"(?:{_LABELLING})"
    patterns = f"({nouns})", f"(?:.* )?({nouns})s? ?{label}", f"{label} ?(?:of )?({nouns})"
    matches = (re.fullmatch(pattern, _spaced(name)) for pattern in patterns)
    return next((match[1] for match in matches if match), "")


def individuals(name: str) -> str:
    """The people or things that the column tells apart, such as “patients”, or nothing."""
    noun = _subject(name, _ANY_INDIVIDUAL)
    noun = next((k for k, others in _OTHER_SPELLINGS.items() if noun in others.split("|")), noun)
    return noun and _PLURALS.get(noun, f"{noun}s")


def names_code(name: str) -> bool:
    return bool(_subject(name, _CODES))


def names_id(name: str) -> bool:
    return bool(re.fullmatch(f"(?:.* )?(?:{_ID_WORDS})|id .*", _spaced(name)))


def time_unit(name: str) -> str:
    noun = _subject(name, "|".join(TIME_UNITS.values()))
    return next((unit for unit, nouns in TIME_UNITS.items() if noun in nouns.split("|")), "")


def names_timestamp(name: str) -> bool:
    return bool(re.fullmatch(_STAMP, _spaced(name)))


def names_when(name: str) -> bool:
    """Whether a date with this name is plainly the row's own, and not one of its attributes."""
    return names_timestamp(name) or bool(re.fullmatch(_WHEN, _spaced(name)))


def names_time(name: str) -> bool:
    """Whether numbers with this name may count time."""
    return bool(time_unit(name) or names_when(name) or re.fullmatch(_AXIS, _spaced(name)))


def names_incidental_date(name: str) -> bool:
    return bool(_INCIDENTAL.search(_spaced(name)))
