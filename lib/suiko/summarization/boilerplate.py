"""Detect boilerplate: captions, credits, bylines, site notices and courtesy formulas."""

import re

from suiko.text.sentences import Sentence

_CREDIT_PATTERN = re.compile(
    r"""^\W*(?:(?:photo(?:graph)?|image|picture|video|file\ photo|fig(?:ure|\.)\ ?\d+)s?(?:\ (?:caption|credit
        |source))?\ ?[:,|]
              |(?:写真|画像|図\d+|撮影|提供|出典)[:：=＝】／/])
      | [(（\[]\ ?(?:(?:ap\ |file\ )?(?:photo|image|picture|credit)\b|写真[:：=＝は]|撮影)[^()]{0,70}[)）\]]\W*$
      | \b(?:photo(?:graph)?|image|picture|credit):[^:]{1,50}$ | getty\ images | [=＝][^=＝]{0,40}(?:撮影|提供)\W*$""",
    re.VERBOSE | re.IGNORECASE,
)
_NOTICE_PATTERN = re.compile(
    r"""^\W*(?:(?:story|reporting|written|edited)\ )?by\ (?:[\w.'-]+\ ){1,8}?(?:for\ [\w\ ]+|[\w.]+)\W*$
      | ^\W*(?:advertisement|sponsored|(?:last\ )?updated\b.{0,12}\d|published\ ?:|related\ ?:|read\ (?:more|also
        |next)\b|editor['’]s\ note)
      | \b(?:we|site|website)\ uses?\ cookies | \b(?:accept|consent|agree)\b.{0,40}\bcookies | \b(?:our
        |cookie)\ (?:privacy\ )?(?:policy|settings|newsletter)
      | ^\W*(?:please\ )?(?:sign\ (?:up|in)|subscribe|log\ in|click|follow\ us|share\ this|scroll\ down)\b
        | your\ (?:inbox|browser|subscription)
      | (?:only|available|exclusive)\ (?:to|for)\ subscribers | subscribers?\ only | already\ a\ subscriber
        | free\ articles?\b
      | all\ rights\ reserved | © | contributed\ to\ this\ (?:report|story|article)
      | (?:cookie|クッキー).{0,12}(?:使用|利用|同意) | 会員(?:限定|登録) | 有料(?:会員|記事) | 無断(?:転載|複製)
        | 続きを(?:読|お読み) | 関連(?:記事|リンク) | 詳しくはこちら""",
    re.VERBOSE | re.IGNORECASE,
)
_COURTESY_PATTERN = re.compile(
    r"""^(?:[^:：]{1,30}[:：]\ ?)?(?:(?:we|i)\ (?:hope\ (?:you|this)|apologi[sz]e)|thanks?\ (?:you|for)|thanks\W|dear\b
        |good\ (?:morning|afternoon|evening)|how\ (?:can|may)\ i\ help|i['’]m\ sorry\ (?:about|to\ hear))
      | ありがとうございま|よろしくお願い|お世話になって|お疲れ[様さ]|^(?:拝啓|謹啓|敬具)
      | (?:[お御]礼|お[慶喜]び|お詫び|お祈り|感謝)を?申し上げ|賜りますよう
      | お尋ね[がで]|お答え(?:いた)?します|についてで(?:あり|ござい)ます。""",
    re.VERBOSE | re.IGNORECASE,
)
_CAPTION_CHARACTER_LIMIT = 350
_COURTESY_WORD_LIMITS = {"en": 26, "ja": 45}


def is_boilerplate(sentence: Sentence) -> bool:
    """Return whether `sentence` is a caption, credit, notice or courtesy formula, and so not content."""
    return _is_caption(sentence) or bool(_NOTICE_PATTERN.search(sentence.text)) or _is_courtesy(sentence)


def _is_caption(sentence: Sentence) -> bool:
    """Return whether `sentence` has a credit, or is in a short block that starts or ends with a credit."""
    block_text = sentence.block.text
    if len(block_text) < _CAPTION_CHARACTER_LIMIT and _CREDIT_PATTERN.search(block_text):
        return True
    return bool(_CREDIT_PATTERN.search(sentence.text))


def _is_courtesy(sentence: Sentence) -> bool:
    is_short = len(sentence.words) < _COURTESY_WORD_LIMITS[sentence.language]
    if not is_short or not _COURTESY_PATTERN.search(sentence.text):
        return False
    return not any(character.isdigit() for character in sentence.text)
