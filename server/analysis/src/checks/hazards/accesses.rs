//! Reads and writes outside their object, with too much alignment, into a constant, or through null.

use ll_syntax::TextRange;

use crate::diagnostic::{Cause, Code, Diagnostic, count};
use crate::facts::{Action, Extent, Object, Place, PlacedFact, Places};

/// No system maps memory this low. Further up, an offset from null is a way to write an address.
const FIRST_PAGE: i32 = 4096;

pub(super) fn check(places: &Places, fact: &PlacedFact) -> Option<Diagnostic> {
    match fact.action {
        Action::Read(access) => any(places, fact.range, fact.place?, access),
        Action::Write(access) => write(places, fact.range, fact.place?, access),
        _ => None,
    }
}

pub(super) fn write(places: &Places, range: TextRange, place: Place, access: Extent) -> Option<Diagnostic> {
    if !place.is_read_only() {
        return any(places, range, place, access);
    }
    let message = format!("this writes to {}, which is constant", places.name(place.object));
    let warning = places.warning(Code::StoreToConstant, range, place.object, message);
    Some(warning.note("the program may crash here, or go on with the old value; a variable is a `global`"))
}

fn any(places: &Places, range: TextRange, place: Place, access: Extent) -> Option<Diagnostic> {
    let offset = place.offset?;
    if matches!(place.object, Object::Null) {
        let is_wrong =
            (0..FIRST_PAGE).contains(&offset) && access.size != Some(0) && !places.header.promises.may_access_null;
        return is_wrong.then(|| Diagnostic::new(Code::NullAccess, range, "this goes through a null pointer"));
    }
    outside(places, range, place, access).or_else(|| misaligned(places, range, place, access))
}

pub(super) fn outside(places: &Places, range: TextRange, place: Place, access: Extent) -> Option<Diagnostic> {
    let (offset, size, room) = (i64::from(place.offset?), access.size.filter(|&size| size > 0)?, place.extent().size?);
    if offset >= 0 && offset + i64::from(size) <= room.into() {
        return None;
    }
    let (name, has) = (places.name(place.object), count(room, "byte"));
    let message = match offset {
        _ if offset < 0 || offset >= room.into() => format!("offset {offset} is outside {name}, which has {has}"),
        0 => format!("{} do not fit in {name}, which has {has}", count(size, "byte")),
        _ => format!("{} at offset {offset} reach past the end of {name}, which has {has}", count(size, "byte")),
    };
    let warning = places.warning(Code::OutOfBounds, range, place.object, message);
    let steps_over_whole_objects = room > size && offset != 0 && offset % i64::from(room) == 0;
    Some(match steps_over_whole_objects {
        true => warning
            .note("the first index of a `getelementptr` steps over whole objects, and the second chooses an element"),
        false => warning,
    })
}

fn misaligned(places: &Places, range: TextRange, place: Place, access: Extent) -> Option<Diagnostic> {
    let (offset, asked, own) = (place.offset?, access.alignment_log2?, place.extent().alignment_log2?);
    let known = own.min(offset.trailing_zeros() as u8);
    if asked <= known {
        return None;
    }
    let (name, known) = (places.name(place.object), 1u64 << known);
    let subject = if offset == 0 { name } else { format!("offset {offset} of {name}") };
    let message = format!("this promises `align {}`, but {subject} has only `align {known}`", 1u64 << asked);
    Some(places.warning(Code::OverAligned, range, place.object, message).cause(Cause::Alignment(known)))
}
