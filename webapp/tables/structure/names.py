"""What the name of a column suggests."""

import re

INDIVIDUALS = (
    "account|animal|athlete|author|borrower|card|child|client|cust|customer|device|donor|driver|employee|family|"
    "household|individual|judge|machine|member|mouse|participant|patient|person|player|proband|rater|respondent|"
    "sensor|session|signer|speaker|student|subj|subject|user|vehicle|visitor|volunteer|writer|"
    "cliente|juge|kunde|paciente|sujet|usuario"
)
KINDS = (
    "area|brand|category|channel|city|class|code type|colou?r|country|county|currency|department|dept|district|"
    "diagnosis|education|error|fault|gender|genre|grade|icd\\d*|industry|job|kind|label|language|level|method|month|occupation|plan|postal|"
    "postcode|procedure|province|race|reason|region|role|segment|source|state|status|tier|town|type|zip|zone"
)
SUFFIXES = "id|uuid|guid|key|no|nr|num|number|code|name"

INDIVIDUAL = re.compile(rf"(\w+ )?({INDIVIDUALS}) ?({SUFFIXES})|((id|{SUFFIXES}) )?({INDIVIDUALS})|name|mrn|uid|pid")
"""A person or a thing, of which a file may have many rows."""
KIND = re.compile(rf"(.* )?({KINDS})( ?({SUFFIXES}))?|id ({KINDS})")
"""An ordinary category, even if it is written as an id."""
IDENTIFIER = re.compile(r"(.* )?(id|uuid|guid)|id .*")


def words(name: str) -> str:
    """`patientID`, `Patient_Id` and `patient-id#` all give `patient id`."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", apart)).casefold()
